/* The work of each kernel record and of each scope_time, ready to be added up by any grouping. An
 * operator's work is in its own scope's times only, so no sum counts it twice. In a trace the work
 * is the useful one; in a live profile it is what was counted or stated. */
#pragma once

#include "analysis/judged_groups.h"
#include "analysis/trace/work_sum.h"

/* What was counted or stated of a judged group. */
struct rf_work_sum rf_work_of_group(const struct rf_group *group);

struct rf_kernel_work {
    enum rf_work_kind kind;
    int operator_row; /* in rf_run_work.operators; -1 in a live profile */
    struct rf_work_sum sum;
    enum rf_path mfu_path; /* if it is part of a trace's matrix work whose peak is known */
    double peak_ops_per_s; /* that peak, or else 0 */
    bool is_overstated;    /* impossibly, by --work, so that its work counts as unknown */
};

struct rf_run_work {
    const struct rf_run *run;
    struct rf_kernel_work *kernels; /* one for each; NULL in a live profile with no scopes */
    struct rf_operator *operators;  /* operators.h; the longest first, and none in a live profile */
    size_t operator_count;
    int *scope_levels; /* as rf_credit's */
};

/* The groups have been judged, and none dropped. `roofs` has an item per device. The arena owns the
 * result, which points into the run. */
enum rf_status rf_run_work_find(const struct rf_groups *groups, const struct rf_roofs *roofs,
                                struct rf_arena *arena, struct rf_run_work *out,
                                struct rf_error *err);

/* In a trace: its calls if its scope is the operator that its kernel is credited to, and else 0. */
double rf_credited_calls(const struct rf_run_work *work, const struct rf_scope_time *time);

/* What is credited to one of the run's scope_times. It may have operations and no seconds, where
 * the operator's kernels ran in scopes within it. */
struct rf_work_sum rf_work_of_scope_time(const struct rf_run_work *work,
                                         const struct rf_scope_time *time);
