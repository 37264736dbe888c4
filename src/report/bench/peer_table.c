/* Copies from one card to another. */
#include <stdlib.h>
#include <string.h>

#include "report/section.h"

static const struct rf_old_column view[] = {
    {"link", "Cards", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"bytes_per_s", "Rate", RF_CELL_BYTES_PER_S},
    {"pct_of_best", "Of the best", RF_CELL_PERCENT},
    {"spread", "Spread", RF_CELL_SPREAD},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "peers",
    .title = "Peer to peer (one way; each byte counts once)",
    .csv_header = "from,to,outcome,bytes_per_s,pct_of_best,spread,run,notes",
    .old_view = view,
    .bar_key = "pct_of_best",
};

/* A card's own file has no other device, and only the probe's name tells: "copy.peer.3". */
static double peer_index(const struct rf_run *run, const struct rf_measurement *m)
{
    if (m->peer >= 0)
        return rf_known_or(run->devices[m->peer].index, m->peer);
    const char *dot = strrchr(m->name, '.');
    char *end = NULL;
    const double index = dot ? (double)strtol(dot + 1, &end, 10) : RF_UNKNOWN;
    return dot && end > dot + 1 ? index : RF_UNKNOWN;
}

void rf_add_peers(const struct rf_section *section)
{
    const struct rf_run *run = section->run;
    const struct rf_measurement *end = run->measurements + run->measurement_count;
    double best = RF_UNKNOWN;
    for (const struct rf_measurement *m = run->measurements; m < end; m++)
        best = m->level == RF_PEER ? fmax(best, m->rate.value) : best;
    rf_document_table(section->document, &layout);
    for (const struct rf_measurement *m = run->measurements; m < end; m++) {
        if (m->level != RF_PEER)
            continue;
        const double from = rf_known_or(run->devices[m->device].index, m->device);
        const double to = peer_index(run, m);
        char link[64];
        rf_format(link, sizeof link, "gpu%.0f to gpu%.0f", from, to);
        const struct rf_row row = rf_section_row(section, &layout);
        rf_row_text(row, "link", rf_is_known(to) ? link : m->name);
        rf_row_number(row, "from", from);
        rf_row_number(row, "to", to);
        rf_row_text(row, "outcome", rf_outcome_names[m->outcome]);
        rf_row_number(row, "bytes_per_s", m->rate.value);
        rf_row_number(row, "pct_of_best", rf_percent(m->rate.value, best));
        rf_row_number(row, "spread", m->rate.spread);
        if (m->outcome != RF_MEASURED)
            rf_row_note(row, "%s: %s", rf_outcome_names[m->outcome], m->rate.reason);
        if (m->caveat)
            rf_row_note(row, "%s", m->caveat);
    }
}
