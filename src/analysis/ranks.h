/* A job's ranks: which one is slow, and which are silent. */
#pragma once

#include "analysis/trace/collectives.h"

struct rf_ranks {
    const struct rf_lane *straggler; /* the one that the others wait for, or NULL */
    struct rf_phrase why;
    size_t count;     /* that the job has */
    char silent[512]; /* those with no GPU work, as "1-3, 6" */
    char unseen[512]; /* those whose traces were not given */
    size_t seen_count;
};

/* With `is_one_task`, the other ranks have runs of their own, so their absence says nothing. */
struct rf_ranks rf_ranks_of(const struct rf_run *run, const struct rf_lanes *lanes,
                            bool is_one_task, struct rf_arena *arena);

/* The straggler is the late rank of `collectives`. Sums of time cannot tell it, since each rank's
 * recording begins and ends on its own. */
struct rf_ranks rf_ranks_of_trace(const struct rf_run *run, const struct rf_lanes *lanes,
                                  const struct rf_collectives *collectives, struct rf_arena *arena);

/* "rank 3", or "process 144" or "card 1" where the rank is not known or does not tell it. */
struct rf_phrase rf_lane_name(const struct rf_run *run, const struct rf_lanes *lanes,
                              const struct rf_lane *lane);
