#include "claims/judge.h"

void rf_decide(struct rf_case *c, enum rf_claim_verdict verdict, const char *format, ...)
{
    RF_FORMAT_ARGUMENTS(c->reason, format);
    c->verdict = verdict;
}

void rf_explain(struct rf_case *c, const char *format, ...)
{
    char sentence[sizeof c->reason];
    RF_FORMAT_ARGUMENTS(sentence, format);
    RF_APPEND(c->reason, " ", sentence);
}

struct rf_phrase rf_rate_phrase(double ops_per_s, enum rf_path path)
{
    const bool is_integer = strncmp(rf_paths[path].precision, "int", 3) == 0;
    const double tera = ops_per_s / 1e12;
    return rf_phrase(tera >= 100 && tera < 1e9 ? "%.1f %s" : "%.3g %s", tera,
                     is_integer ? "TOP/s" : "TFLOP/s");
}

bool rf_has_card(struct rf_case *c)
{
    const struct rf_card_mention *card = &c->claim->context.card;
    if (c->spec)
        return true;
    if (card->is_several)
        rf_decide(c, RF_NO_VERDICT, "Several cards are named (%s); give each claim its own.",
                  card->text);
    else if (strcmp(card->text, "gaudi") == 0)
        rf_decide(c, RF_NO_VERDICT,
                  "Gaudi with no number is the first generation, which is not in the catalogue.");
    else if (card->text[0])
        rf_decide(c, RF_NO_VERDICT, "The card '%s' is not in the catalogue.", card->text);
    else
        rf_decide(c, RF_NO_VERDICT, "No card is named; give --gpu.");
    return false;
}

bool rf_has_precision(struct rf_case *c)
{
    const struct rf_context *context = &c->claim->context;
    if (!context->precision)
        rf_decide(c, RF_NO_VERDICT,
                  context->has_several_precisions
                      ? "Several precisions are named; give each claim its own."
                      : "No precision is named; give --precision.");
    return context->precision != NULL;
}

bool rf_has_card_count(struct rf_case *c)
{
    const struct rf_claim *claim = c->claim;
    const bool is_missing = claim->lacks_card_count &&
                            !rf_is_known(claim->context.settings[RF_GPUS]) &&
                            claim->context.tags[RF_SCOPE] != RF_PER_CARD;
    if (is_missing)
        rf_decide(c, RF_NO_VERDICT,
                  "The number of cards is not known; give a column of them, or --gpus.");
    return !is_missing;
}

double rf_claim_gpus(const struct rf_claim *claim)
{
    return rf_known_or(claim->context.settings[RF_GPUS], 1);
}
