/* What the advice of a report could save, over all its runs. */
#pragma once

#include "analysis/advice.h"

/* What only a trace's savings have. */
struct rf_trace_saving {
    const char *evidence;
    double step_s; /* the mean step, before and after it */
    double step_after_s;
    double wall_s; /* the same where there are no steps */
    double wall_after_s;
    const char *basis; /* static text: the part of the time that its share is of; NULL for all */
};

struct rf_saving {
    double kernel_id;   /* unknown for the time between kernels */
    const char *kernel; /* NULL for that; in a trace, a title */
    const char *run;    /* its label; or NULL */
    const char *advice;
    double saving_s;
    double pct_of_time;
    const char *kind;                       /* static text */
    const struct rf_trace_saving *of_trace; /* or NULL */
    bool comes_first;                       /* since others depend on it */
    unsigned order;                         /* in which it was added */
};

/* Zeroed, it is empty. */
struct rf_savings {
    struct rf_saving *items;
    size_t count;
};

/* Of the ranked savings, so many lead a report, and so many are worth a reader's time. */
enum { RF_LARGEST_SAVINGS = 3, RF_NOTABLE_SAVINGS = 20 };

/* Keeps advice that could save something, with copies of its texts in the arena. `kernel` and `run`
 * may be NULL. `all_s` is what the saving is a share of. */
void rf_savings_add(struct rf_arena *arena, struct rf_savings *savings,
                    const struct rf_advice *advice, const struct rf_kernel *kernel, const char *run,
                    double all_s);

/* Keeps one that is complete, likewise. */
void rf_savings_keep(struct rf_arena *arena, struct rf_savings *savings, struct rf_saving saving);

/* The largest first, after any that come first; of equal ones, the earliest. */
void rf_savings_rank(struct rf_savings *savings);
