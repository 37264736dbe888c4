/* Makes a run of a trace's events, which may come in any order. Every producer's reader hands them
 * over here. Texts are copied. Times are nanoseconds from any one moment, and events whose times
 * are beyond +-2^61 or run backwards are refused. */
#pragma once

#include "run/run.h"

#define RF_TORCH_PROFILER "torch.profiler"
#define RF_NSIGHT_SYSTEMS "nsys"

/* What a trace says of a collective. NULL and unknown where it says nothing. */
struct rf_trace_collective {
    const char *name;
    const char *group;
    double ranks;
    double bytes;
};

/* Where and when on the host. A reader may number processes and threads as it likes. */
struct rf_host_interval {
    int64_t process;
    int64_t thread;
    int64_t start_ns;
    int64_t end_ns;
};

/* A range, module or operator on the host. Steps are told by their names. */
struct rf_trace_span {
    struct rf_host_interval at;
    enum rf_scope_kind kind;
    const char *name;
    const char *shapes;
    int64_t sequence; /* autograd's number, which a backward shares with its forward; or -1 */
    bool is_backward; /* known from more than its name */
    const struct rf_trace_collective *collective; /* for kernels in it that have none; or NULL */
};

enum rf_card_activity { RF_RUNS_KERNEL, RF_COPIES_OR_FILLS, RF_RUNS_WHOLE_GRAPH };

/* Something that a card did. */
struct rf_trace_activity {
    enum rf_card_activity what;
    int64_t process;
    int64_t correlation; /* with the process, names its call; or -1 */
    int device;          /* from 0; one number is one card, in every process */
    int64_t start_ns;
    int64_t end_ns;
    const char *name; /* the rest are a kernel's */
    unsigned grid[3]; /* zeros where they are not known */
    unsigned block[3];
    double registers;
    double shared_bytes;
    const struct rf_trace_collective *collective; /* or NULL */
};

struct rf_trace;

/* NULL without memory. */
struct rf_trace *rf_trace_new(void);

/* Accepts NULL in *trace. For RF_AUTO. */
void rf_trace_release(struct rf_trace **trace);

/* Each is false if it refused the event. Running out of memory is reported at the end. */
bool rf_trace_add_span(struct rf_trace *trace, const struct rf_trace_span *span);
bool rf_trace_add_call(struct rf_trace *trace, struct rf_host_interval at, int64_t correlation);
bool rf_trace_add_activity(struct rf_trace *trace, const struct rf_trace_activity *activity);

/* For a call that was taken, with its name in CUDA, or NULL. Keeps it if it may have blocked. */
void rf_trace_note_blocking(struct rf_trace *trace, struct rf_host_interval at, const char *name);

/* Of kernels and whole graphs so far. */
size_t rf_trace_launch_count(const struct rf_trace *trace);

/* Fills a new run, once. `producer` is its mode, and `zero_unix_ns` the calendar's time at 0, or 0
 * if that is not known or the times are the calendar's already. The run gets a device for each
 * number that was used, with that as its `index`, and likewise a process with its `pid`. The reader
 * then adds what else it knows of them, and puts what it had to skip in a process's `loss`. */
enum rf_status rf_trace_finish(struct rf_trace *trace, const char *producer, int64_t zero_unix_ns,
                               struct rf_run *run, struct rf_error *err);
