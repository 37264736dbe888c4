/* A claim's verdict, and the arithmetic behind it. docs/claims.md gives the rules. */
#ifndef RF_CLAIMS_JUDGE_H
#define RF_CLAIMS_JUDGE_H

#include "analysis/target.h"
#include "claims/claim.h"
#include "document/document.h"
#include "fleet/standing.h"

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

struct rf_case {
    const struct rf_claim *claim;
    const struct rf_cards *cards;
    const struct rf_spec *spec;          /* NULL if the card is not known */
    const struct rf_standings *measured; /* cards of any model; may be NULL */
    const struct rf_standing *worst;     /* of those, the one that decided; may be NULL */
    const struct rf_transformer *model;  /* may be NULL */
    struct rf_row row;                   /* gets the figures */
    enum rf_claim_verdict verdict;
    char reason[2048];
    double throughput; /* of all its cards, in its own unit, for scaling; may be unknown */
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

/* Adds scaling efficiencies and contradictions to the rows. */
enum rf_status rf_compare_scales(struct rf_case *cases, size_t count, struct rf_error *err);

#endif
