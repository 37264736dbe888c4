/* A profile's NVTX ranges as a flat list. A range includes the scopes within it. */
#pragma once

#include "analysis/trace/scope_totals.h"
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

/* The longest first. */
const struct rf_range_totals *rf_ranges_of(const struct rf_scope_tree *tree, struct rf_arena *arena,
                                           size_t *count);
