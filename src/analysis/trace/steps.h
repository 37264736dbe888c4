/* A trace's steps: what each launched, and how the cards spent it. */
#pragma once

#include "analysis/trace/credited_work.h"

enum rf_step_flaw {
    RF_STEP_IS_WHOLE = -1,
    RF_STEP_IS_EMPTY,   /* it launched no kernel */
    RF_STEP_IS_CUT,     /* by the start or the end of the recording */
    RF_STEP_IS_WARM_UP, /* an early one that took far longer than the later ones */
    RF_STEP_FLAW_COUNT,
};

struct rf_step {
    const struct rf_scope *scope;
    enum rf_step_flaw flaw;
    double cards;      /* that worked on it */
    double per_card_s; /* the step time: `seconds` over `cards` */
    double host_s;     /* from the first rank's start to the last one's end */

    /* Of the kernels that were launched in it, whenever they ran, on all cards. */
    struct rf_work_sum sum;
    double ops; /* unknown where no work is known */

    /* Of the time for which a card was on its work, summed over cards. */
    double seconds;
    double idle_s;
    double exposed_communication_s;
    double idle_pct;
    double exposed_communication_pct;
    double mfu_pct;
};

struct rf_steps {
    struct rf_step *items; /* in order of start */
    size_t count;
    const struct rf_step **of_scope; /* for each of the run's scopes; NULL outside steps */
    size_t whole_count;              /* with no flaw: the ones to trust */
    double typical_s;                /* their median step time; unknown if there are none */
    double whole_s;                  /* their `seconds`, so summed over cards like the next two */
    double outside_s;                /* of the wall time, in no step */
    double wall_s;
};

/* The arena owns the findings. */
enum rf_status rf_steps_find(const struct rf_run_work *work, struct rf_arena *arena,
                             struct rf_steps *out, struct rf_error *err);

/* Whether a trace lost events, by a cut or by damage. */
bool rf_is_damaged(const struct rf_run *run);

/* Drops each `host_s` that clocks which differ by this much would falsify. */
void rf_steps_allow_for_clocks(struct rf_steps *steps, double spread_s);

/* For each scope, the position of the step's scope that it is or is in, or -1. May be NULL. */
const int *rf_steps_of_scopes(const struct rf_run *run, struct rf_arena *arena);
