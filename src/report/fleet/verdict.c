/* The one verdict, and each finding behind it. */
#include <string.h>

#include "fleet/card.h"
#include "report/section.h"

static const struct rf_old_column verdict_view[] = {
    {"headline", "Verdict", RF_CELL_TEXT},
    {"summary", "Summary", RF_CELL_TEXT},
    {"remark", "Remark", RF_CELL_TEXT},
    {0},
};

static const struct rf_old_gauge verdict_gauges[] = {
    {"passes", "rafter_fleet_pass", "1 if every card is accounted for and passed.", ""},
    {"cards", "rafter_fleet_cards", "Distinct cards in the runs.", ""},
    {"failed", "rafter_fleet_failed_cards", "Cards that fall short.", ""},
    {"inconclusive", "rafter_fleet_inconclusive_cards", "Cards that could not be judged.", ""},
    {"missing", "rafter_fleet_missing", "Entries in the list of missing files, hosts and cards.",
     ""},
    {0},
};

static const struct rf_table_layout verdict_layout = {
    .key = "verdict",
    .title = "Verdict",
    .csv_header = "verdict,cards,passed,failed,inconclusive,missing,summary,remark",
    .old_view = verdict_view,
    .place = RF_IN_SUMMARY,
    .sentence = "{headline}: {summary}.[ {remark}.]",
    .state_key = "verdict",
    .gauges = verdict_gauges,
};

static const struct rf_old_column findings_view[] = {
    {"card", "Card", RF_CELL_TEXT},
    {"problem", "Problem", RF_CELL_TEXT},
    {"detail", "Detail", RF_CELL_TEXT},
    {"probe", "Probe", RF_CELL_TEXT},
    {"rate", "Rate", RF_CELL_RATE},
    {"pct_of_median", "Of median", RF_CELL_PERCENT},
    {"like_cards", "Like cards", RF_CELL_COUNT},
    {"floor", "Floor", RF_CELL_RATE},
    {"clock_pct", "Clock", RF_CELL_PERCENT},
    {"work_per_clock_pct", "Work per clock", RF_CELL_PERCENT},
    {"split_against", "Against", RF_CELL_TEXT},
    {"explanation", "Cause", RF_CELL_TEXT},
    {0},
};

static const struct rf_old_gauge findings_gauges[] = {
    {"present", "rafter_card_problem", "1 for each problem that a card has.",
     "host,index,serial,uuid,gpu,problem,cause"},
    {0},
};

static const struct rf_table_layout findings_layout = {
    .key = "findings",
    .title = "Findings",
    .csv_header = "host,index,serial,uuid,gpu,problem,cause,explanation,detail,probe,shape,rate,"
                  "rate_of,pct_of_median,like_cards,floor,floor_basis,clock_pct,work_per_clock_pct,"
                  "split_against,file," RF_GEMM_KEYS,
    .old_view = findings_view,
    .place = RF_BEFORE_CHART,
    .sentence = "{card}, {problem}: {detail}[. {probe} reaches {rate}][, {pct_of_median} of the "
                "median of {like_cards} like cards][, under the floor of {floor}][, at {clock_pct} "
                "of {split_against}'s clock and {work_per_clock_pct} of its work per clock]."
                "[ Cause: {explanation}.]",
    .gauges = findings_gauges,
};

static const struct rf_old_column gaps_view[] = {
    {"subject", "What", RF_CELL_TEXT},
    {"reason", "Why", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout gaps_layout = {
    .key = "missing",
    .title = "Missing or unusable",
    .csv_header = "kind,subject,reason",
    .old_view = gaps_view,
    .place = RF_BEFORE_CHART,
    .sentence = "{subject}: {reason}.",
};

static const struct rf_old_column warnings_view[] = {
    {"card", "Card", RF_CELL_TEXT},
    {"warning", "Warning", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout warnings_layout = {
    .key = "warnings",
    .title = "Warnings, which fail nothing",
    .csv_header = "host,index,serial,uuid,gpu,warning",
    .old_view = warnings_view,
    .place = RF_BEFORE_CHART,
    .sentence = "{card}: {warning}.",
};

static enum rf_fleet_verdict verdict_of(const struct rf_fleet *fleet)
{
    const bool lacks_a_card =
        fleet->options.is_one_node && (double)fleet->card_count < fleet->options.cards;
    if (fleet->verdicts[RF_FAILS] > 0 || lacks_a_card)
        return RF_FAILS;
    const bool is_whole =
        fleet->card_count > 0 && fleet->gap_count == 0 && fleet->verdicts[RF_INCONCLUSIVE] == 0;
    return is_whole ? RF_PASSES : RF_INCONCLUSIVE;
}

static void add_clause(char *out, size_t size, size_t count, const char *one, const char *many)
{
    char clause[128];
    rf_format(clause, sizeof clause, "%zu %s", count, count == 1 ? one : many);
    if (count > 0)
        rf_append(out, size, "; ", clause);
}

static void summarize(const struct rf_fleet *fleet, char *out, size_t size)
{
    const size_t *counts = fleet->verdicts;
    const bool is_one = fleet->card_count == 1;
    const char *sold = fleet->options.sold ? fleet->sold.spec.name : NULL;
    if (fleet->card_count == 0) {
        rf_format(out, size, "there is no card to judge");
    } else {
        const enum rf_fleet_verdict first = counts[RF_FAILS] > 0 ? RF_FAILS : RF_PASSES;
        static const char *const verbs[2][2] = {{"pass", "passes"}, {"fall short", "falls short"}};
        rf_format(out, size, "%zu of %zu card%s %s%s%s", counts[first], fleet->card_count,
                  is_one ? "" : "s", verbs[first == RF_FAILS][is_one || counts[first] == 1],
                  sold ? " as " : "", sold ? sold : "");
    }
    add_clause(out, size, counts[RF_INCONCLUSIVE], "could not be judged", "could not be judged");
    size_t files = 0;
    size_t hosts = 0;
    for (size_t i = 0; i < fleet->gap_count; i++) {
        files += strcmp(fleet->gaps[i].kind, "file") == 0;
        hosts += strcmp(fleet->gaps[i].kind, "host") == 0;
    }
    const double absent = fmax(0, fleet->options.cards - (double)fleet->card_count);
    add_clause(out, size, files, "file is unusable", "files are unusable");
    add_clause(out, size, hosts, "host is missing", "hosts are missing");
    add_clause(out, size, (size_t)absent, "card is missing", "cards are missing");
}

static void add_verdict(const struct rf_fleet *fleet, struct rf_document *document)
{
    static const char *const headlines[RF_FLEET_VERDICT_COUNT] = {"PASS", "INCONCLUSIVE", "FAIL"};
    const enum rf_fleet_verdict verdict = verdict_of(fleet);
    char summary[480];
    summarize(fleet, summary, sizeof summary);
    char remark[480];
    rf_remark_on_counts(fleet, remark, sizeof remark);
    const struct rf_row row = rf_document_row(document, &verdict_layout);
    rf_row_text(row, "remark", remark);
    rf_row_text(row, "verdict", rf_fleet_verdict_names[verdict]);
    rf_row_text(row, "headline", headlines[verdict]);
    rf_row_text(row, "summary", summary);
    rf_row_number(row, "passes", verdict == RF_PASSES);
    rf_row_number(row, "cards", (double)fleet->card_count);
    rf_row_number(row, "passed", (double)fleet->verdicts[RF_PASSES]);
    rf_row_number(row, "failed", (double)fleet->verdicts[RF_FAILS]);
    rf_row_number(row, "inconclusive", (double)fleet->verdicts[RF_INCONCLUSIVE]);
    rf_row_number(row, "missing", (double)fleet->gap_count);
}

static struct rf_row card_row(struct rf_document *document, const struct rf_table_layout *layout,
                              const struct rf_fleet_card *card)
{
    char name[400];
    rf_card_name(card, name, sizeof name);
    const struct rf_row row = rf_document_row(document, layout);
    rf_row_text(row, "card", name);
    rf_row_card(row, card);
    return row;
}

static void add_findings(struct rf_document *document, const struct rf_fleet_card *card)
{
    for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++) {
        if (!card->findings[problem].detail)
            continue;
        const struct rf_row row = card_row(document, &findings_layout, card);
        rf_row_finding(row, card, problem);
        rf_row_text(row, "file", card->file);
        rf_row_number(row, "present", 1);
    }
    if (card->warning)
        rf_row_text(card_row(document, &warnings_layout, card), "warning", card->warning);
}

static bool was_held_long(const struct rf_fleet_card *card)
{
    for (size_t i = 0; i < card->rate_count; i++)
        if (strcmp(card->rates[i].cohort->hold, "long") == 0)
            return true;
    return false;
}

/* What a verdict does not cover. */
static void add_limits(const struct rf_fleet *fleet, struct rf_document *document)
{
    size_t unheld = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < fleet->card_count; i++) {
        const struct rf_fleet_card *card = fleet->cards[i];
        unheld += rf_card_verdict(card) == RF_PASSES && !was_held_long(card);
        wrong += rf_card_problem(card) == RF_WRONG_ANSWER;
    }
    if (unheld > 0)
        rf_document_note(
            document,
            "Cards that pass on under 10 s of load, too little to heat them through: %zu. "
            "`bench --expect` loads them for longer, unless it has --quick or --sustain.",
            unheld);
    if (wrong > 1 && wrong == fleet->card_count)
        rf_document_note(document, "Every card gave a wrong answer, so suspect the driver, "
                                   "cuBLASLt or rafter before the cards.");
    rf_document_note(document, "Floors come from other programs' published results, or from a "
                               "general rule, and leave a healthy card much room. They have not "
                               "been calibrated with rafter on real cards.");
}

void rf_fleet_add_verdict(const struct rf_fleet *fleet, struct rf_document *document)
{
    add_verdict(fleet, document);
    rf_document_table(document, &findings_layout);
    rf_document_table(document, &gaps_layout);
    rf_document_table(document, &warnings_layout);
    for (size_t i = 0; i < fleet->card_count; i++)
        add_findings(document, fleet->cards[i]);
    for (size_t i = 0; i < fleet->gap_count; i++) {
        const struct rf_row row = rf_document_row(document, &gaps_layout);
        rf_row_text(row, "kind", fleet->gaps[i].kind);
        rf_row_text(row, "subject", fleet->gaps[i].subject);
        rf_row_text(row, "reason", fleet->gaps[i].reason);
    }
    add_limits(fleet, document);
}

enum rf_status rf_fleet_outcome(const struct rf_fleet *fleet, struct rf_error *err)
{
    const enum rf_fleet_verdict verdict = verdict_of(fleet);
    char summary[320];
    summarize(fleet, summary, sizeof summary);
    if (verdict == RF_PASSES) {
        char remark[480];
        rf_remark_on_counts(fleet, remark, sizeof remark);
        rf_error_set(err, "%s%s%s", summary, remark[0] ? ". " : "", remark);
        return RF_OK;
    }
    const enum rf_status status = fleet->card_count > 0 ? RF_ERR_CHECK : RF_ERR_INPUT;
    for (size_t i = 0; i < fleet->card_count; i++) {
        const struct rf_fleet_card *card = fleet->cards[i];
        if (rf_card_verdict(card) != verdict)
            continue;
        char name[400];
        char finding[512];
        rf_card_name(card, name, sizeof name);
        rf_card_finding(card, rf_card_problem(card), finding, sizeof finding);
        return RF_FAIL(err, status, "%s; %s%s, %s", summary,
                       fleet->verdicts[verdict] > 1 ? "the first is " : "", name, finding);
    }
    if (fleet->gap_count == 0)
        return RF_FAIL(err, status, "%s", summary);
    return RF_FAIL(err, status, "%s; %s: %s", summary,
                   fleet->gaps[0].subject ? fleet->gaps[0].subject : "the run",
                   fleet->gaps[0].reason);
}
