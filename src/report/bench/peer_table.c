/* Copies from one card to another. */
#include "analysis/measurement.h"
#include "report/section.h"

struct row {
    struct rf_peer_copy copy;
    const char *link;
};

#define RF_ROW struct row
static const struct rf_column columns[] = {
    {"link", RF_AT(link), RF_SHOW(1, "Cards", TEXT), .roles = RF_JSON_ONLY},
    {"from", RF_AT(copy.from)},
    {"to", RF_VIA(copy.m, peer_index)},
    {"outcome", RF_VIA(copy.m, outcome), .names = rf_outcome_names},
    {"bytes_per_s", RF_VIA(copy.m, rate.value), RF_SHOW(3, "Rate", BYTES_PER_S)},
    {"pct_of_best", RF_AT(copy.pct_of_best), RF_SHOW(4, "Of the best", PERCENT),
     .roles = RF_IS_BAR},
    {"spread", RF_VIA(copy.m, rate.spread), RF_SHOW(5, "Spread", SPREAD)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
};

static const struct rf_table_layout table = {
    "peers", "Peer to peer (one way; each byte counts once)", RF_COLUMNS(columns)};

void rf_add_peers(const struct rf_section *section)
{
    const struct rf_run *run = section->run;
    const double best = rf_best_peer_rate(run);
    rf_document_table(section->document, &table);
    RF_EACH (m, run->measurements, run->measurement_count) {
        if (m->level != RF_PEER)
            continue;
        const struct rf_peer_copy copy = rf_peer_copy_of(run, m, best);
        const struct rf_phrase link = rf_phrase("gpu%.0f to gpu%.0f", copy.from, m->peer_index);
        const struct row values = {copy, rf_is_known(m->peer_index) ? link.text : m->name};
        const struct rf_row row = rf_section_add(section, &table, &values);
        rf_note_outcome(row, m);
        rf_note_caveat(row, "", m);
    }
}
