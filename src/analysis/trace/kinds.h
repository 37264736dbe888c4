/* Kernel time by kind of work. Every kernel is of exactly one kind. */
#pragma once

#include "analysis/trace/credited_work.h"

struct rf_kind_totals {
    enum rf_work_kind kind;
    struct rf_work_sum sum;
    double pct_of_time; /* of all kernels' */
    double ops;         /* these are unknown where no work is known */
    double bytes;
    double headroom_s;
    double pct_of_roof;
    double unknown_s; /* of kernels whose work is not known; 0 for communication */
};

struct rf_kinds {
    struct rf_kind_totals items[RF_WORK_KIND_COUNT]; /* by kind; some have no launches */
    struct rf_work_sum all;
};

/* The groups have been judged, and none dropped. `work` may be NULL but for a trace. */
struct rf_kinds rf_kinds_of(const struct rf_groups *groups, const struct rf_run_work *work);
