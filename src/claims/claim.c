#include "claims/claim.h"

#include <string.h>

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
    struct rf_claim *items =
        rf_arena_grow(&claims->arena, claims->items, claims->count, sizeof *items);
    RF_NEED_MEMORY(items, err);
    claims->items = items;
    items[claims->count++] = *claim;
    return RF_OK;
}

void rf_claims_free(struct rf_claims *claims)
{
    rf_arena_free(&claims->arena);
}

static bool is_latency(enum rf_tag phase)
{
    return phase >= RF_FIRST_TOKEN && phase <= RF_PREFILL;
}

bool rf_claim_stands_alone(const struct rf_claim *claim)
{
    return rf_is_a_rate(claim->figure.measure) ||
           (claim->figure.measure == RF_DURATION && is_latency(claim->context.tags[RF_PHASE]));
}

enum rf_status rf_claims_read_sentence(struct rf_cell sentence, const struct rf_context *headings,
                                       struct rf_decimal *decimal, struct rf_claims *claims,
                                       struct rf_error *err)
{
    struct rf_claim claim = {.line = sentence.line,
                             .context =
                                 rf_context_read(&claims->cards, sentence.text, sentence.line),
                             .time_to_train_s = RF_UNKNOWN};
    const char *text = sentence.text + strspn(sentence.text, "-*#| ");
    struct rf_decimal unheeded = {.given = decimal->given};
    RF_COPY(claim.context.subject, text);
    rf_context_inherit(&claim.context, headings);
    for (const char *rest; (rest = rf_figure_next(&unheeded, sentence, &claim.figure));
         sentence.text = rest) {
        if (!rf_claim_stands_alone(&claim))
            continue;
        /* Only a claim's digits say how the file writes numbers; a version's do not. */
        rf_figure_next(decimal, (struct rf_cell){claim.figure.text, sentence.title, sentence.line},
                       &(struct rf_figure){0});
        RF_TRY(rf_claims_add(claims, &claim, err));
    }
    return RF_OK;
}
