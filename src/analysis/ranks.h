/* A job's ranks: which one is slow, and which are silent. */
#pragma once

#include "analysis/lanes.h"

struct rf_ranks {
    const struct rf_lane *straggler; /* the one that the others wait for, or NULL */
    struct rf_phrase why;
    size_t count;     /* that the job has */
    char silent[512]; /* those with no GPU work, as "1-3, 6" */
};

/* With `is_one_task`, the other ranks have runs of their own, so their absence says nothing. */
struct rf_ranks rf_ranks_of(const struct rf_run *run, const struct rf_lanes *lanes,
                            bool is_one_task, struct rf_arena *arena);
