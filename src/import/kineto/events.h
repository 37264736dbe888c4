/* Hands torch.profiler's events to a trace, and notes what they tell of the whole file. */
#pragma once

#include "import/kineto/record.h"
#include "import/trace/trace.h"

/* Start with `trace` set and the rest zeroed. The owner frees `shapes.bytes`. */
struct rf_kineto_events {
    struct rf_trace *trace;
    struct rf_json_text shapes;
    size_t span_count;
    size_t call_count;
    size_t cuda_call_count;
    const char *other_maker; /* as "AMD", if a call or a category is another maker's */
    int64_t caller;          /* the process that made the first call */
    bool has_several_callers;
    bool has_nanoseconds;
};

/* False if it is an event that counts, and makes no sense. */
bool rf_kineto_add_event(struct rf_kineto_events *events, struct rf_kineto_record *event);
