/* A claim's verdict, and the arithmetic behind it. docs/claims.md gives the rules. */
#pragma once

#include "analysis/target_card.h"
#include "base/notes.h"
#include "claims/claim.h"
#include "fleet/measured_cards.h"

enum rf_claim_verdict {
    RF_DATASHEET_PEAK,
    RF_SPARSE_ONLY,
    RF_MISLABELLED,
    RF_IMPOSSIBLE,
    RF_PLAUSIBLE,
    RF_CONFIRMED,
    RF_NOT_REACHED,
    RF_NO_VERDICT,
    RF_VERDICT_COUNT,
};

/* What judging worked out; docs/claims.md explains each. Numbers only: all begin as unknown. */
struct rf_claim_figures {
    double ops_per_s_per_gpu, dense_ops_per_s, gemm_ops_per_s, ops_per_joule, pct_of_peak;
    double bytes_per_s_per_gpu, peak_bytes_per_s;
    double mfu, published_mfu, flop_per_token, tokens_per_s, bound_tokens_per_s, bound_s;
    double scaling_efficiency, scaled_from_gpus, serial_fraction, contradicts_line;
    double measured_ops_per_s, measured_bytes_per_s, measured_ops_per_joule, measured_cards;
    double clock_share, work_per_clock_share;
};

struct rf_case {
    struct rf_arena *arena; /* its claims' */
    const struct rf_claim *claim;
    const struct rf_cards *cards;
    const struct rf_spec *spec;               /* NULL if the card is not known */
    const struct rf_measured_cards *measured; /* cards of any model; may be NULL */
    const struct rf_measured_card *worst;     /* of those, the one that decided; may be NULL */
    const struct rf_transformer *model;       /* may be NULL */
    enum rf_claim_verdict verdict;
    char reason[2048];
    struct rf_notes notes;
    struct rf_claim_figures figures;
    enum rf_path path;                 /* that it was held to */
    const struct rf_measurement *gemm; /* of the worst card; may be NULL */
    const struct rf_spec *figure_of;   /* whose figure a mislabelled one is; may be NULL */
    enum rf_path figure_of_path;
    const char *convention, *published_convention;
    bool was_fitted, fits; /* of a served model, into its cards' memory */
    double throughput;     /* of all its cards, in its own unit, for scaling; may be unknown */
};

/* Cards of one model differ by about this much, so a healthy one may miss a true figure by it. */
#define RF_ORDINARY_SPREAD 0.05

/* Sets the verdict, and starts its reason. */
void rf_decide(struct rf_case *c, enum rf_claim_verdict verdict, const char *format, ...)
    RF_PRINTF(3, 4);
void rf_explain(struct rf_case *c, const char *format, ...) RF_PRINTF(2, 3);

struct rf_phrase rf_rate_phrase(double ops_per_s, enum rf_path path);

/* False, after deciding, if the card or the precision is not known. */
bool rf_has_card(struct rf_case *c);
bool rf_has_precision(struct rf_case *c);
bool rf_has_card_count(struct rf_case *c);

double rf_claim_gpus(const struct rf_claim *claim);

void rf_judge_ops_rate(struct rf_case *c);
void rf_judge_ops_per_watt(struct rf_case *c);
void rf_judge_byte_rate(struct rf_case *c);
void rf_judge_training(struct rf_case *c);
void rf_judge_mfu(struct rf_case *c);
void rf_judge_inference(struct rf_case *c);

/* Adds scaling efficiencies and contradictions to the cases. */
enum rf_status rf_compare_scales(struct rf_case *cases, size_t count, struct rf_error *err);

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
