/* Claims in, document out. */
#ifndef RF_CLAIMS_REPORT_H
#define RF_CLAIMS_REPORT_H

#include "claims/claim.h"
#include "document/document.h"
#include "fleet/standing.h"

/* What the flags say. It serves where a claim itself is silent. */
struct rf_claim_defaults {
    struct rf_context context;
    const struct rf_transformer *model; /* may be NULL */
    struct rf_standings measured;       /* may be empty */
};

struct rf_claims_tally {
    size_t false_count; /* of claims that do not hold */
    size_t confirmed_count;
    size_t other_card_count; /* measured cards of a model that no claim is about */
};

enum rf_status rf_claims_report(struct rf_document *document, struct rf_claims *claims,
                                const struct rf_claim_defaults *defaults,
                                struct rf_claims_tally *out, struct rf_error *err);

#endif
