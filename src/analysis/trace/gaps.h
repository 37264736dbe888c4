/* Why the cards were idle, and where the host was then, over all steps. */
#pragma once

#include "analysis/lanes.h"

/* One process's gaps of one cause, in a scope that a person can act on: the innermost range or
 * class of module, or else the outermost operator. An operator that waits for the card is always
 * named. */
struct rf_gap_total {
    const struct rf_process *process;
    enum rf_gap_cause cause;
    const char *path;  /* "step > forward"; NULL where the host was in no scope */
    const char *name;  /* the last part of that */
    const char *owner; /* the module around a module, or what called a compiled graph; or NULL */
    bool synchronises; /* it is an operator that waits for the card, as aten::item */
    double count;
    double seconds;
    double with_nested_s; /* and those of the same process and cause in the scopes within it */
    double owed_s;        /* of its seconds, to calls in which the host had waited for the card */
    double pct_of_wall;   /* of that process's */
};

struct rf_idle_time {
    double by_cause_s[RF_GAP_CAUSE_COUNT];
    double wall_s;
    const struct rf_gap_total *largest_late; /* or NULL */
};

struct rf_gaps {
    struct rf_gap_total *items; /* the longest first */
    size_t count;
    struct rf_idle_time *by_process;
    struct rf_idle_time total;
    int most_starved; /* the process whose host was late for longest, or -1 */
};

/* What a run's gap owes to a call that blocked; 0 if it names none. */
static inline double rf_owed_s(const struct rf_gap *gap)
{
    return gap->blocked_by ? fmin(rf_known_or(gap->owed_s, 0), gap->seconds) : 0;
}

/* Whether it is an operator that makes the host wait until the card has run dry. */
bool rf_synchronises(const struct rf_scope *scope);

/* The arena owns the findings. */
enum rf_status rf_gaps_find(const struct rf_run *run, const struct rf_lanes *lanes,
                            struct rf_arena *arena, struct rf_gaps *out, struct rf_error *err);
