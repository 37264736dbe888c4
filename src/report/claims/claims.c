/* Each claim with its verdict, and the cards that they were held against. */
#include "claims/judge.h"
#include "report/columns.h"
#include "report/report.h"

static const char *const verdict_names[RF_VERDICT_COUNT] = {
    "datasheet-peak", "sparse-only", "mislabelled", "impossible",
    "plausible",      "confirmed",   "not-reached", "unknown",
};

struct claim_row {
    struct rf_case c;
    size_t id;
    double line;
    const char *gpu;
    const char *subject;
};

#define FIGURE(name) #name, RF_AT(c.figures.name)

#define RF_ROW struct claim_row
static const struct rf_column columns[] = {
    {"id", RF_AT(id), RF_SHOW(1, "#", ID)},
    {"line", RF_AT(line), RF_WHEN(line), RF_SHOW(2, "Line", ID)},
    {"gpu", RF_AT(gpu), RF_SHOW(3, "Card", TEXT)},
    {"subject", RF_AT(subject), RF_SHOW(4, "Subject", NAME)},
    {"gpus", RF_VIA(c.claim, context.settings[RF_GPUS]), RF_SHOW(5, "Cards", COUNT)},
    {"path", RF_AT(c.path), .name_of = rf_path_name, .roles = RF_JSON_ONLY},
    {"precision", RF_AT(c.path), RF_PRECISION, RF_SHOW(6, "Precision", TEXT)},
    {NULL, RF_VIA(c.claim, context.precision), .roles = RF_STANDS_IN},
    {"unit", RF_AT(c.path), .name_of = rf_path_unit},
    {"sparsity", RF_AT(c.path), .name_of = rf_path_sparsity, .roles = RF_JSON_ONLY},
    {"accumulate", RF_AT(c.path), .name_of = rf_path_accumulate, .roles = RF_JSON_ONLY},
    {"claim", RF_VIA(c.claim, figure.text), RF_SHOW(7, "Claim", TEXT)},
    {"verdict", RF_AT(c.verdict), .names = verdict_names, RF_SHOW(8, "Verdict", TEXT)},
    {"reason", RF_AT(c.reason), .roles = RF_IS_FOOTNOTE},
    {FIGURE(ops_per_s_per_gpu), RF_SHOW(11, "Per card", OPS_PER_S)},
    {FIGURE(dense_ops_per_s), RF_SHOW(12, "Dense peak", OPS_PER_S)},
    {FIGURE(pct_of_peak), RF_SHOW(13, "Of peak", PERCENT)},
    {FIGURE(mfu)},
    {"convention", RF_AT(c.convention)},
    {FIGURE(flop_per_token)},
    {FIGURE(published_mfu)},
    {"published_convention", RF_AT(c.published_convention)},
    {FIGURE(scaling_efficiency), RF_SHOW(14, "Scaling", FRACTION)},
    {FIGURE(scaled_from_gpus)},
    {FIGURE(serial_fraction), RF_SHOW(15, "Serial", FRACTION)},
    {FIGURE(contradicts_line)},
    {"model", RF_VIA(c.model, name)},
    {FIGURE(tokens_per_s)},
    {FIGURE(bound_tokens_per_s)},
    {FIGURE(bound_s)},
    {"fits", RF_AT(c.fits), RF_WHEN(c.was_fitted)},
    {FIGURE(bytes_per_s_per_gpu)},
    {FIGURE(peak_bytes_per_s)},
    {FIGURE(ops_per_joule)},
    {"figure_of_gpu", RF_VIA(c.figure_of, id)},
    {"figure_of_path", RF_AT(c.figure_of_path), .name_of = rf_path_name},
    {FIGURE(gemm_ops_per_s)},
    {FIGURE(measured_ops_per_s), RF_SHOW(9, "Measured", OPS_PER_S)},
    {FIGURE(measured_bytes_per_s), RF_SHOW(10, "Measured DRAM", BYTES_PER_S)},
    {FIGURE(measured_ops_per_joule)},
    {FIGURE(clock_share)},
    {FIGURE(work_per_clock_share)},
    RF_NOTES_COLUMN,
    {FIGURE(measured_cards)},
    {"worst_card", RF_VIA(c.worst, name)},
    {"problem", RF_VIA(c.worst, problem)},
    {"cause", RF_VIA(c.worst, cause)},
    RF_GEMM_COLUMNS(16, RF_VIA, c.gemm, gemm),
};
#undef RF_ROW

static const struct rf_table_layout layout = {"claims", "Claims", RF_COLUMNS(columns)};

struct tally_row {
    enum rf_claim_verdict verdict;
    size_t claims;
};

#define RF_ROW struct tally_row
static const struct rf_column tally_columns[] = {
    {"verdict", RF_AT(verdict), .names = verdict_names, RF_SHOW(1, "Verdict", TEXT)},
    {"claims", RF_AT(claims), RF_SHOW(2, "Claims", COUNT)},
};

static const struct rf_table_layout tally = {"verdicts", "Verdicts", RF_COLUMNS(tally_columns),
                                             .place = RF_IN_SUMMARY,
                                             .sentence = "{verdict}: {claims}"};

static void add_claim(struct rf_document *document, const struct rf_case *c, size_t id)
{
    const struct rf_context *context = &c->claim->context;
    const char *subject =
        context->subject[0] || !c->claim->label ? context->subject : c->claim->label;
    const bool repeats_precision =
        context->precision && strcasecmp(subject, context->precision) == 0;
    const struct claim_row row = {*c, id, (double)c->claim->line,
                                  c->spec && c->spec->id[0] ? c->spec->id : context->card.text,
                                  repeats_precision ? NULL : subject};
    rf_row_notes(rf_document_add(document, &layout, &row), &c->notes);
}

static void describe_cards(struct rf_document *document, const struct rf_judged_claims *judged)
{
    const struct rf_measured_card *cards = judged->measured->cards;
    const size_t count = judged->measured->count;
    RF_AUTO(rf_arena_free) struct rf_arena seen = {0};
    rf_document_fact(document, "Run", "%s, %s", cards->run->source,
                     rf_measured_device(cards)->name);
    for (size_t i = 0; i < count; i++) {
        const struct rf_phrase software = rf_software_phrase(cards[i].run);
        if (rf_arena_first_sight(&seen, software.text))
            rf_document_fact(document, "Software", "%s", software.text);
    }
    if (judged->other_card_count > 0)
        rf_document_fact(
            document, "Cards",
            "%zu: %zu of a model that no claim is about; of the rest, fleet passes %zu", count,
            judged->other_card_count, judged->passed_card_count);
    else
        rf_document_fact(document, "Cards", "%zu, of which fleet passes %zu", count,
                         judged->passed_card_count);
}

void rf_report_claims(struct rf_document *document, const struct rf_judged_claims *judged)
{
    document->title = "Claims";
    document->csv_table = layout.key;
    for (size_t i = 0; i < judged->count; i++)
        add_claim(document, &judged->cases[i], i + 1);
    for (int verdict = 0; verdict < RF_VERDICT_COUNT && judged->count > 1; verdict++)
        if (judged->verdicts[verdict] > 0)
            rf_document_add(document, &tally,
                            &(struct tally_row){verdict, judged->verdicts[verdict]});
    if (judged->measured->count > 0)
        describe_cards(document, judged);
    for (size_t i = 0; i < judged->notes.count; i++)
        rf_document_note(document, "%s", judged->notes.texts[i]);
}
