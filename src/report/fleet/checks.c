/* A node's cards beside what was sold, check by check. */
#include "fleet/card.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"check", "Check", RF_CELL_TEXT},
    {"card", "Card", RF_CELL_TEXT},
    RF_GEMM_COLUMN,
    {"found", "Found", RF_CELL_RATE},
    {"expected", "Sold, or floor", RF_CELL_RATE},
    {"basis", "Basis", RF_CELL_TEXT},
    {"verdict", "Result", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "checks",
    .title = "Against what was sold",
    .csv_header =
        "host,index,serial,check,found,expected,rate_of,basis,verdict,notes," RF_GEMM_KEYS,
    .old_view = view,
    .place = RF_BEFORE_CHART,
    .state_key = "verdict",
};

static struct rf_row add_row(const struct rf_fleet *fleet, struct rf_document *document,
                             const struct rf_fleet_card *card, const char *check)
{
    const struct rf_row row = rf_document_row(document, &layout);
    char name[32];
    rf_format(name, sizeof name, "gpu%.0f", card->device.index);
    rf_row_card(row, card);
    rf_row_text(row, "card", fleet->card_count > 1 ? name : NULL);
    rf_row_text(row, "check", check);
    return row;
}

static void add_card(const struct rf_fleet *fleet, struct rf_document *document,
                     const struct rf_fleet_card *card)
{
    for (int property = 0; property < RF_PROPERTY_COUNT; property++) {
        const struct rf_check check = rf_check_property(fleet, card, property);
        const struct rf_row row = add_row(fleet, document, card, check.what);
        rf_row_text(row, "found", check.found);
        rf_row_text(row, "expected", check.expected);
        rf_row_text(row, "verdict",
                    check.is_made ? rf_fleet_verdict_names[check.verdict] : "not judged");
    }
    for (const struct rf_fleet_rate *rate = card->rates; rate < card->rates + card->rate_count;
         rate++) {
        const struct rf_expected_rate *range = &rate->cohort->range;
        if (!rf_is_known(range->floor_per_s))
            continue;
        const struct rf_row row = add_row(fleet, document, card, rate->cohort->probe);
        rf_row_cohort(row, rate->cohort);
        rf_row_number(row, "found", rate->per_s);
        rf_row_number(row, "expected", range->floor_per_s);
        rf_row_text(row, "basis", range->basis);
        rf_row_text(
            row, "verdict",
            rf_fleet_verdict_names[rate->per_s < range->floor_per_s ? RF_FAILS : RF_PASSES]);
        rf_row_note(row, "%s", range->origin);
    }
}

void rf_fleet_add_checks(const struct rf_fleet *fleet, struct rf_document *document)
{
    for (size_t i = 0; i < fleet->card_count; i++)
        add_card(fleet, document, fleet->cards[i]);
}
