/* Who waited in a job's collectives, and for whom. */
#pragma once

#include "analysis/trace/collective_pairs.h"
#include "analysis/trace/collectives.h"

/* The calls are as rf_pair_calls left them. Sets `late`, and each `for_late_s`. */
void rf_find_late_rank(const struct rf_collective_call *calls, size_t count,
                       const struct rf_lanes *lanes, struct rf_arena *arena,
                       struct rf_collectives *out);
