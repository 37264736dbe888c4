/* What is found of a profile or a trace before its tables are written. */
#pragma once

#include "analysis/ranks.h"
#include "analysis/trace/breakdown.h"
#include "analysis/trace/gaps.h"
#include "analysis/trace/kinds.h"
#include "analysis/trace/operators.h"
#include "analysis/trace/scope_totals.h"
#include "analysis/trace/steps.h"
#include "report/section.h"

struct rf_job {
    const struct rf_section *whole; /* its device and roofs mean nothing */
    struct rf_groups *groups;
    struct rf_arena *arena; /* lasts until the run's tables are written */
    struct rf_run *views;   /* these two have an item per device */
    struct rf_roofs *roofs;
    struct rf_lanes lanes;
    struct rf_ranks ranks;
    struct rf_run_work work;
    struct rf_kinds kinds;
    struct rf_scope_tree scopes;
    struct rf_breakdown breakdown; /* these four are only of a trace */
    struct rf_steps steps;
    struct rf_gaps gaps;
    struct rf_collectives collectives;
};

/* Judges the groups, and makes the findings. It needs the first three members. `work_arena` owns
 * the work and the scopes. */
enum rf_status rf_judge_job(struct rf_job *job, struct rf_arena *work_arena, struct rf_error *err);
