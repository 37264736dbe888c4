#include "claims/claim.h"

#include "catalog/devices.h"

enum rf_status rf_claims_init(struct rf_claims *claims, struct rf_error *err)
{
    *claims = (struct rf_claims){0};
    RF_TRY(rf_cards_load(&claims->cards, err));
    return rf_profiles(RF_MODEL_PROFILES, &claims->models, err);
}

enum rf_status rf_claims_add(struct rf_claims *claims, const struct rf_claim *claim,
                             struct rf_error *err)
{
    if (claims->count == RF_MAX_CLAIMS)
        return RF_FAIL(err, RF_ERR_INPUT, "holds more than %d claims; split it", RF_MAX_CLAIMS);
    RF_NEED_MEMORY(RF_PUSH(&claims->arena, claims->items, claims->count, *claim), err);
    return RF_OK;
}

bool rf_claim_stands_alone(const struct rf_claim *claim)
{
    const enum rf_tag phase = claim->context.tags[RF_PHASE];
    const bool is_latency = phase >= RF_FIRST_TOKEN && phase <= RF_PREFILL;
    return rf_is_a_rate(claim->figure.measure) ||
           (claim->figure.measure == RF_DURATION && is_latency);
}
