/* Claims in, verdicts out. */
#pragma once

#include "claims/judge.h"

/* What the flags say. It serves where a claim itself is silent. */
struct rf_claim_defaults {
    struct rf_context context;
    const struct rf_transformer *model; /* may be NULL */
    struct rf_measured_cards measured;  /* may be empty */
};

/* It lives as long as its claims and their defaults. */
struct rf_judged_claims {
    struct rf_case *cases; /* one for each claim */
    size_t count;
    size_t verdicts[RF_VERDICT_COUNT];
    size_t false_count; /* of claims that do not hold */
    const struct rf_measured_cards *measured;
    size_t other_card_count;  /* measured cards of a model that no claim is about */
    size_t passed_card_count; /* of the rest, those that fleet passes */
    struct rf_notes notes;
};

enum rf_status rf_claims_judge(struct rf_claims *claims, const struct rf_claim_defaults *defaults,
                               struct rf_judged_claims *out, struct rf_error *err);
