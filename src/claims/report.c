#include "claims/report.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/models.h"
#include "claims/judge.h"
#include "report/report.h"
#include "report/section.h"

static const struct {
    const char *name;
    bool is_false;
} verdicts[RF_VERDICT_COUNT] = {
    {"datasheet-peak", false}, {"sparse-only", true}, {"mislabelled", true}, {"impossible", true},
    {"plausible", false},      {"confirmed", false},  {"not-reached", true}, {"unknown", false},
};

static const struct rf_old_column view[] = {
    {"id", "#", RF_CELL_ID},
    {"line", "Line", RF_CELL_ID},
    {"gpu", "Card", RF_CELL_TEXT},
    {"subject", "Subject", RF_CELL_NAME},
    {"gpus", "Cards", RF_CELL_COUNT},
    {"precision", "Precision", RF_CELL_TEXT},
    {"claim", "Claim", RF_CELL_TEXT},
    {"verdict", "Verdict", RF_CELL_TEXT},
    {"measured_ops_per_s", "Measured", RF_CELL_OPS_PER_S},
    {"measured_bytes_per_s", "Measured DRAM", RF_CELL_BYTES_PER_S},
    {"ops_per_s_per_gpu", "Per card", RF_CELL_OPS_PER_S},
    {"dense_ops_per_s", "Dense peak", RF_CELL_OPS_PER_S},
    {"pct_of_peak", "Of peak", RF_CELL_PERCENT},
    {"scaling_efficiency", "Scaling", RF_CELL_FRACTION},
    {"serial_fraction", "Serial", RF_CELL_FRACTION},
    RF_GEMM_COLUMN,
    {0},
};

static const char csv_header[] =
    "id,line,gpu,subject,gpus,precision,unit,claim,verdict,reason,ops_per_s_per_gpu,dense_ops_per_"
    "s,"
    "pct_of_peak,mfu,convention,"
    "flop_per_token,published_mfu,published_convention,scaling_efficiency,scaled_from_gpus,serial_"
    "fraction,contradicts_line,"
    "model,tokens_per_s,bound_tokens_per_s,bound_s,fits,bytes_per_s_per_gpu,peak_bytes_per_s,ops_"
    "per_joule,figure_of_gpu,figure_of_path,"
    "gemm_ops_per_s,measured_ops_per_s,measured_bytes_per_s,measured_ops_per_joule,clock_share,"
    "work_per_clock_share,notes,measured_cards,worst_card,problem,cause," RF_GEMM_KEYS;

static const struct rf_table_layout layout = {
    .key = "claims",
    .title = "Claims",
    .csv_header = csv_header,
    .old_view = view,
    .footnote_key = "reason",
};

static const struct rf_old_column tally_view[] = {
    {"verdict", "Verdict", RF_CELL_TEXT}, {"claims", "Claims", RF_CELL_COUNT}, {0}};

static const struct rf_table_layout tally = {
    .key = "verdicts",
    .title = "Verdicts",
    .csv_header = "verdict,claims",
    .old_view = tally_view,
    .place = RF_IN_SUMMARY,
    .sentence = "{verdict}: {claims}",
};

/* Words decide; failing them, the settings that only one of the two has. */
static enum rf_tag workload_of(const struct rf_claim *claim)
{
    const struct rf_context *context = &claim->context;
    if (claim->figure.measure == RF_DURATION || rf_is_known(context->settings[RF_PROMPT]) ||
        rf_is_known(context->settings[RF_OUTPUT]))
        return RF_INFERENCE;
    if (context->tags[RF_WORKLOAD] != RF_UNSAID)
        return context->tags[RF_WORKLOAD];
    if (rf_is_known(context->settings[RF_SEQ]) || claim->mfu.measure != RF_NO_MEASURE)
        return RF_TRAINING;
    return rf_is_known(context->settings[RF_BATCH]) || rf_is_known(context->settings[RF_USERS]) ||
                   context->tags[RF_SCOPE] == RF_PER_USER
               ? RF_INFERENCE
               : RF_UNSAID;
}

static void judge_workload(struct rf_case *c)
{
    const struct rf_claim *claim = c->claim;
    const struct rf_context *context = &claim->context;
    const enum rf_tag workload = context->tags[RF_WORKLOAD];
    const bool is_timed_training = claim->figure.measure == RF_DURATION && workload == RF_TRAINING;
    if (claim->figure.measure != RF_DURATION)
        c->throughput = claim->figure.value *
                        (context->tags[RF_SCOPE] == RF_PER_CARD ? rf_claim_gpus(claim) : 1);
    else if (is_timed_training)
        c->throughput = 1 / claim->figure.value;
    if (!rf_has_card(c) || !rf_has_card_count(c))
        return;
    if (is_timed_training)
        rf_decide(c, RF_NO_VERDICT,
                  "A time to train does not say how much work was done; give tokens/s.");
    else if (!c->model)
        rf_decide(c, RF_NO_VERDICT,
                  "The model's shape is not known; for a language model, give its rows alone, with "
                  "--model config.json.");
    else if (workload == RF_UNSAID)
        rf_decide(c, RF_NO_VERDICT,
                  "It does not say if this is training or inference; give --workload.");
    else if (workload == RF_INFERENCE &&
             (rf_is_known(context->settings[RF_WEIGHT_BITS]) || rf_has_precision(c)))
        rf_judge_inference(c);
    else if (workload == RF_TRAINING && rf_has_precision(c))
        rf_judge_training(c);
}

static void (*const judges[RF_MEASURE_COUNT])(struct rf_case *) = {
    [RF_OPS_RATE] = rf_judge_ops_rate,
    [RF_BYTE_RATE] = rf_judge_byte_rate,
    [RF_OPS_PER_WATT] = rf_judge_ops_per_watt,
    [RF_TOKEN_RATE] = judge_workload,
    [RF_SAMPLE_RATE] = judge_workload,
    [RF_DURATION] = judge_workload,
    [RF_SHARE] = rf_judge_mfu,
};

static void describe(const struct rf_case *c)
{
    const struct rf_claim *claim = c->claim;
    const struct rf_context *context = &claim->context;
    const char *subject = context->subject[0] || !claim->label ? context->subject : claim->label;
    const bool repeats_precision =
        context->precision && strcasecmp(subject, context->precision) == 0;
    rf_row_number(c->row, "line", claim->line > 0 ? (double)claim->line : RF_UNKNOWN);
    rf_row_text(c->row, "gpu", c->spec && c->spec->id[0] ? c->spec->id : context->card.text);
    rf_row_text(c->row, "subject", repeats_precision ? NULL : subject);
    rf_row_text(c->row, "model", c->model ? c->model->name : NULL);
    rf_row_number(c->row, "gpus", context->settings[RF_GPUS]);
    rf_row_text(c->row, "precision", context->precision);
    rf_row_text(c->row, "claim", claim->figure.text);
    if (c->spec && context->card.is_assumed)
        rf_document_note(c->row.document, RF_ASSUMED_VARIANT ".", context->card.text,
                         c->spec->name);
}

static void judge(struct rf_case *c)
{
    const struct rf_claim *claim = c->claim;
    describe(c);
    if (claim->fault)
        rf_decide(c, RF_NO_VERDICT, "It was not judged: %s.", claim->fault);
    else if (!judges[claim->figure.measure])
        rf_decide(c, RF_NO_VERDICT,
                  "Its row has no rate, bandwidth, throughput or latency with a unit.");
    else if (!(claim->figure.value > 0 && claim->figure.value < 1e30))
        rf_decide(c, RF_NO_VERDICT, "Its figure is zero, negative or absurd.");
    else
        judges[claim->figure.measure](c);
    rf_row_text(c->row, "verdict", verdicts[c->verdict].name);
    rf_row_text(c->row, "reason", c->reason);
}

struct judging {
    struct rf_document *document;
    struct rf_claims *claims;
    const struct rf_claim_defaults *defaults;
};

/* --model serves rows that name no model, or one that rafter does not know if they all name it. */
static const struct rf_transformer *model_of(const struct judging *j, const struct rf_claim *claim)
{
    struct rf_transformer named;
    const struct rf_transformer *given = j->defaults->model;
    if (!rf_model_mentioned(j->claims->models, claim->context.subject, &named)) {
        for (size_t i = 0; given && claim->context.subject[0] && i < j->claims->count; i++)
            if (j->claims->items[i].context.subject[0] &&
                strcmp(j->claims->items[i].context.subject, claim->context.subject) != 0)
                return NULL;
        return given;
    }
    struct rf_transformer *kept = rf_arena_alloc(&j->claims->arena, sizeof named);
    if (kept)
        *kept = named;
    return kept;
}

static struct rf_case open_case(struct judging *j, struct rf_claim *claim)
{
    struct rf_context *context = &claim->context;
    rf_context_inherit(context, &j->defaults->context);
    const bool is_timed_training =
        claim->figure.measure == RF_DURATION && claim->figure.value == claim->time_to_train_s;
    const bool is_guessed = context->tags[RF_WORKLOAD] == RF_UNSAID && claim->line > 0 &&
                            claim->figure.measure == RF_TOKEN_RATE &&
                            !rf_is_known(context->settings[RF_OUTPUT]);
    context->tags[RF_WORKLOAD] = is_timed_training ? RF_TRAINING : workload_of(claim);
    if (is_guessed && context->tags[RF_WORKLOAD] != RF_UNSAID)
        rf_document_note(
            j->document,
            "Where the file does not say, a throughput with a sequence length is taken for "
            "training, and one with only a batch for inference; --workload settles it.");
    struct rf_case c = {
        .claim = claim,
        .cards = &j->claims->cards,
        .spec = context->card.spec,
        .measured = j->defaults->measured.count > 0 ? &j->defaults->measured : NULL,
        .model = claim->figure.measure >= RF_TOKEN_RATE ? model_of(j, claim) : NULL,
        .row = rf_document_row(j->document, &layout),
        .verdict = RF_NO_VERDICT,
        .throughput = RF_UNKNOWN,
    };
    return c;
}

static void add_tally(struct rf_document *document, const struct rf_case *cases, size_t count,
                      struct rf_claims_tally *out)
{
    *out = (struct rf_claims_tally){0};
    for (int verdict = 0; verdict < RF_VERDICT_COUNT; verdict++) {
        size_t own = 0;
        for (size_t i = 0; i < count; i++)
            own += (int)cases[i].verdict == verdict;
        out->false_count += verdicts[verdict].is_false ? own : 0;
        out->confirmed_count += verdict == RF_CONFIRMED ? own : 0;
        if (own == 0 || count == 1)
            continue;
        const struct rf_row row = rf_document_row(document, &tally);
        rf_row_text(row, "verdict", verdicts[verdict].name);
        rf_row_number(row, "claims", (double)own);
    }
}

static bool has_new_software(const struct rf_standing *cards, size_t at)
{
    const struct rf_phrase own = rf_software_phrase(cards[at].run);
    for (size_t i = 0; i < at; i++)
        if (strcmp(rf_software_phrase(cards[i].run).text, own.text) == 0)
            return false;
    return true;
}

static void describe_runs(struct rf_document *document, const struct rf_standings *measured)
{
    const struct rf_standing *cards = measured->cards;
    if (measured->count > 0)
        rf_document_fact(document, "Run", "%s, %s", cards->run->source,
                         rf_standing_device(cards)->name);
    for (size_t i = 0; i < measured->count; i++)
        if (has_new_software(cards, i))
            rf_document_fact(document, "Software", "%s", rf_software_phrase(cards[i].run).text);
}

static bool is_claimed(const struct rf_standing *card, const struct rf_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cases[i].spec && (i == 0 || cases[i].spec != cases[i - 1].spec) &&
            rf_standing_is_of(card, cases[i].spec))
            return true;
    return false;
}

/* Returns how many are of a model that no claim is about: a substitute passes as what it is. */
static size_t describe_cards(struct rf_document *document, const struct rf_standings *measured,
                             const struct rf_case *cases, size_t count)
{
    enum { MOST_NAMED = 8 };
    size_t passed = 0;
    size_t others = 0;
    for (size_t i = 0; i < measured->count; i++) {
        const struct rf_standing *card = &measured->cards[i];
        if (is_claimed(card, cases, count))
            passed += card->verdict == RF_PASSES;
        else if (others++ < MOST_NAMED)
            rf_document_note(document, "WRONG CARD: no claim is about %s, which is %s.", card->name,
                             rf_standing_device(card)->name);
    }
    if (others > 0)
        rf_document_fact(
            document, "Cards",
            "%zu: %zu of a model that no claim is about; of the rest, fleet passes %zu",
            measured->count, others, passed);
    else if (measured->count > 0)
        rf_document_fact(document, "Cards", "%zu, of which fleet passes %zu", measured->count,
                         passed);
    return others;
}

enum rf_status rf_claims_report(struct rf_document *document, struct rf_claims *claims,
                                const struct rf_claim_defaults *defaults,
                                struct rf_claims_tally *out, struct rf_error *err)
{
    struct judging j = {document, claims, defaults};
    struct rf_case *cases = calloc(claims->count + 1, sizeof *cases);
    if (!cases)
        return RF_FAIL_NO_MEMORY(err);
    document->title = "Claims";
    document->csv_table = layout.key;
    if (claims->doubt[0])
        rf_document_note(document,
                         "At %s, the point is taken for a decimal one; if it groups digits, give "
                         "--decimal comma.",
                         claims->doubt);
    for (size_t i = 0; i < claims->count; i++) {
        cases[i] = open_case(&j, &claims->items[i]);
        rf_row_number(cases[i].row, "id", (double)i + 1);
        judge(&cases[i]);
    }
    add_tally(document, cases, claims->count, out);
    describe_runs(document, &defaults->measured);
    out->other_card_count = describe_cards(document, &defaults->measured, cases, claims->count);
    const enum rf_status status = rf_compare_scales(cases, claims->count, err);
    free(cases);
    return claims->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : status;
}
