/* A trace's collectives, and what can and cannot be told of their waiting. */
#include "report/trace/waits.h"
#include "text/units.h"

enum { MOST_SHOWN = 5 };

static const char *const verdict_names[] = {[RF_LINK_IS_FINE] = "fine", [RF_LINK_IS_SLOW] = "slow"};

struct collective_row {
    const struct rf_collective_total *total;
    bool is_exact;
    bool is_lower_bound;
    bool shows_group;
};

#define RF_ROW struct collective_row
static const struct rf_column columns[] = {
    {"collective", RF_VIA(total, name), RF_SHOW(1, "Collective", TEXT)},
    {"bytes", RF_VIA(total, bytes), RF_SHOW(3, "Size", BYTES)},
    {"ranks", RF_VIA(total, ranks), RF_SHOW(5, "Ranks", COUNT)},
    {"calls", RF_VIA(total, calls), RF_SHOW(6, "Calls", COUNT)},
    {"seconds", RF_VIA(total, seconds), RF_SHOW(7, "Time", SECONDS)},
    {"wait_s", RF_VIA(total, wait_s), RF_SHOW(8, "Waiting", SECONDS)},
    {"bus_bytes_per_s", RF_VIA(total, bus_bytes_per_s)},
    {NULL, RF_VIA(total, bus_bytes_per_s), RF_WHEN(is_exact),
     RF_SHOW(9, "Bus bandwidth", BYTES_PER_S)},
    {NULL, RF_VIA(total, bus_bytes_per_s), RF_WHEN(is_lower_bound),
     RF_SHOW(10, "Bus, at least", BYTES_PER_S)},
    {"pct_of_link", RF_VIA(total, pct_of_link), RF_SHOW(11, "Of link", PERCENT)},
    {"is_lower_bound", RF_AT(is_lower_bound)},
    {"link", RF_VIA(total, link)},
    {"link_bytes_per_s", RF_VIA(total, link_bytes_per_s)},
    {"verdict", RF_VIA(total, verdict), .names = verdict_names},
    {"group", RF_VIA(total, group)},
    {NULL, RF_VIA(total, group), RF_WHEN(shows_group), RF_SHOW(4, "Group", NAME)},
    {"ranks_seen", RF_VIA(total, ranks_seen)},
    {"paired_calls", RF_VIA(total, paired_calls)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
};

static const struct rf_table_layout layout = {"collectives", "Collectives, summed over ranks",
                                              RF_COLUMNS(columns)};

static bool has_several_groups(const struct rf_collectives *found)
{
    const char *first = NULL;
    RF_EACH (total, found->items, found->count) {
        if (first && total->group && strcmp(first, total->group) != 0)
            return true;
        first = first ? first : total->group;
    }
    return false;
}

static void note_pairing(struct rf_document *document, const struct rf_collectives *found)
{
    const double unpaired =
        found->total.calls - found->total.paired_calls - found->point_to_point_calls;
    if (found->ranks_seen == 1 && unpaired > 0) {
        rf_document_note(document,
                         "Only 1%s was seen. Its collectives include waiting for the others, so "
                         "their bandwidth is a lower bound, which cannot show a slow network. Give "
                         "the folder of all ranks' traces to tell the two apart.",
                         found->ranks > 1 ? rf_phrase(" of %.0f ranks", found->ranks).text
                                          : " rank");
        return;
    }
    if (found->total.paired_calls > 0)
        rf_document_note(document,
                         "Of the collectives' %s, summed over ranks, at least %s is waiting for a "
                         "later rank.",
                         rf_seconds_phrase(found->total.seconds).text,
                         rf_seconds_phrase(found->total.wait_s).text);
    if (unpaired > 0)
        rf_document_note(document,
                         "%.0f of %.0f calls of collectives could not be paired beyond doubt with "
                         "another rank's, so their waiting is not known.",
                         unpaired, found->total.calls);
    if (found->point_to_point_calls > 0)
        rf_document_note(document, "Sends and receives are not paired, since a trace does not say "
                                   "with whom. Their time includes waiting.");
}

static void note_slow_link(struct rf_document *document, const struct rf_collectives *found)
{
    RF_EACH (total, found->items, found->count)
        if (total->verdict == RF_LINK_IS_SLOW) {
            rf_document_note(document,
                             "SLOW LINK: with every rank there, %s. Kernels that run beside it may "
                             "slow it; nccl-tests on these cards will tell.",
                             rf_link_use_phrase(total).text);
            return;
        }
}

void rf_add_collectives(const struct rf_job *job)
{
    const struct rf_collectives *found = &job->collectives;
    const bool shows_groups = has_several_groups(found);
    rf_document_table(job->whole->document, &layout);
    RF_EACH (total, found->items, found->count) {
        const struct collective_row values = {total, !total->is_lower_bound, total->is_lower_bound,
                                              shows_groups};
        const struct rf_row row = rf_section_add(job->whole, &layout, &values);
        if (total->pct_of_link > 100)
            rf_row_note(row, "it beats the link, as when the switch does the sums or the copying");
        if (total - found->items >= MOST_SHOWN)
            rf_row_defer(row);
    }
    if (found->ranks_seen > 0)
        note_pairing(job->whole->document, found);
    note_slow_link(job->whole->document, found);
}
