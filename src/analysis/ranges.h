/* Time, work and headroom by NVTX range. A range includes the scopes within it. */
#pragma once

#include "analysis/judged_groups.h"
#include "base/notes.h"

struct rf_range_totals {
    const char *path; /* "step > forward" */
    double launches;
    double seconds;
    double pct_of_time;
    double judged_s; /* the rest are of these kernels alone, and unknown if there are none */
    bool lacks_ops;
    double ops;
    double dram_bytes;
    double floor_s;
    double pct_of_roof;
    double headroom_s;
    struct rf_notes notes;
};

/* The ranges that hold kernels, the longest first. `roofs` has an item per device. */
const struct rf_range_totals *rf_ranges_add_up(const struct rf_groups *groups,
                                               const struct rf_roofs *roofs, struct rf_arena *arena,
                                               size_t *count);
