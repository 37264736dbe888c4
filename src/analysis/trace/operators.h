/* A trace by operator, shapes and precision, over all calls and ranks. */
#pragma once

#include "analysis/trace/credited_work.h"
#include "base/notes.h"

/* Why no headroom is promised, although the work is known. */
enum rf_doubt {
    RF_NO_DOUBT,
    RF_BEATS_DRAM,   /* L2 served it, or the shapes overstate it */
    RF_BEATS_PEAK,   /* a method with fewer operations, as Winograd's */
    RF_COARSE_CLOCK, /* its kernels are too short for the trace's clock */
};

/* Kernels with no operator have a row for each kind, whose name is NULL. */
struct rf_operator {
    const char *name;
    const char *shapes; /* or NULL */
    enum rf_path path;  /* or RF_NO_PATH */
    enum rf_work_kind kind;
    const struct rf_kernel *kernel; /* its longest record */
    double calls;                   /* unknown with no operator */
    struct rf_work_sum sum;
    double layout_s; /* of its seconds, in kernels that convert layouts */

    /* Each of these is unknown where it cannot be told. */
    double pct_of_time;
    double ops;
    double bytes;
    double intensity;
    double ops_per_s;
    double bytes_per_s;
    double pct_of_peak;
    double pct_of_roof;
    double headroom_s;
    enum rf_bound bound;
    enum rf_doubt doubt;
    enum rf_origin origin;

    double counted_ops; /* under --counts */
    double counted_bytes;
    double executed_over_useful;
    double real_over_least;
    struct rf_notes notes;
};
