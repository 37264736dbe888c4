/* Time, work and headroom by NVTX range. A range includes the scopes within it. */
#pragma once

#include "analysis/trace/credited_work.h"
#include "base/notes.h"

struct rf_range_totals {
    const char *path; /* "step > forward" */
    double launches;
    double seconds;
    double pct_of_time;
    double judged_s; /* the rest are of these kernels alone, and unknown if there are none */
    double ops;
    double dram_bytes;
    double pct_of_roof;
    double headroom_s;
    struct rf_notes notes;
};

/* The ranges that hold kernels, the longest first. `all_s` is the time of all kernels. */
const struct rf_range_totals *rf_ranges_add_up(const struct rf_run_work *work, double all_s,
                                               struct rf_arena *arena, size_t *count);
