/* Turns overlapping spans, which come in no order and without end, into a bounded number of slices
 * of wall time. */
#pragma once

#include "run/run.h"

/* Where spans overlap, the time goes to the first of these. */
enum rf_occupant {
    RF_BY_KERNEL,
    RF_BY_FILTERED,
    RF_BY_COMMUNICATION,
    RF_BY_COPY,
    RF_BY_COUNTING,
    RF_OCCUPANT_COUNT,
};

struct rf_timeline;

/* The arena owns it. With 0, it starts at its first span. NULL when memory is exhausted. */
struct rf_timeline *rf_timeline_new(struct rf_arena *arena, uint64_t start_ns);

bool rf_timeline_add(struct rf_timeline *timeline, enum rf_occupant occupant, uint64_t start_ns,
                     uint64_t end_ns);

/* Adds its slices to the run, for process 0. With an end of 0, it ends with its last span. */
void rf_timeline_finish(struct rf_timeline *timeline, uint64_t end_ns, int64_t to_unix_ns,
                        struct rf_run *run, int device);
