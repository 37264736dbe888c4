/* A trace as one card's mean step, so that recordings of unlike lengths and ranks can be compared.
 * Only whole steps count, and nothing that was launched outside them. */
#pragma once

#include "analysis/trace/steps.h"

/* The parts of the wall time. They follow one for each kind of computing kernel. */
enum rf_step_part {
    RF_STEP_IDLE = RF_WORK_KIND_COUNT,
    RF_STEP_EXPOSED_COMMUNICATION,
    RF_STEP_COPIES,
    RF_STEP_WHOLE_GRAPHS,
    RF_STEP_OTHER_STEPS, /* only kernels ran that were launched outside the steps that count */
    RF_STEP_PART_COUNT,
};

/* Times, launches, calls and work are for each step and card. */
struct rf_step_figures {
    const struct rf_run_work *work;
    double *times_s; /* of the steps that count, the shortest first */
    size_t count;    /* 0 where the whole trace is taken for one step */
    double divisor;  /* the cards, summed over those steps */
    double cards;
    double seconds;
    double parts_s[RF_STEP_PART_COUNT]; /* which add up to that */
    double mfu_pct;
    bool is_lower_bound;
    struct rf_work_sum all;
    struct rf_work_sum kinds[RF_WORK_KIND_COUNT];
    struct rf_work_sum *kernels; /* one for each of the run's */
    double *calls;               /* one for each operator; may be unknown */
    double in_operators_s;       /* of all.seconds */
};

/* With no `steps` it takes the whole trace. The arena owns the figures. */
enum rf_status rf_step_figures_find(const struct rf_run_work *work, const struct rf_steps *steps,
                                    size_t lane_count, struct rf_arena *arena,
                                    struct rf_step_figures *out, struct rf_error *err);

/* A copy of the run with only the kernels' launches that count, not divided. It owns nothing. */
struct rf_run rf_step_figures_run(const struct rf_step_figures *figures, struct rf_arena *arena);
