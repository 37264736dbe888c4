/* Finds the calls, on several ranks, that were one collective: a meeting. The ranks reach it at
 * different times and leave it together, so it is told by its end, whatever the hosts' clocks say.
 */
#pragma once

#include "analysis/trace/collective_kinds.h"
#include "run/run.h"

struct rf_collective_call {
    const struct rf_collective *record;
    const struct rf_collective_kind *kind;
    const char *group;  /* "" if it is not known */
    bool has_one_group; /* every rank that has such calls is known to be of the same group */
    int lane;           /* or -1 */
    int step;           /* its scope, or -1 */
    double seconds;
    double end_s;
    ptrdiff_t meeting;   /* the same for all of its calls; -1 if this one was not paired */
    size_t meeting_size; /* 1 if it was not paired */
    double transfer_s;   /* the meeting's shortest call, which waited for no rank that was seen */
};

/* Fills the last three members. It leaves each meeting's calls together, the shortest first. */
void rf_pair_calls(struct rf_collective_call *calls, size_t count);
