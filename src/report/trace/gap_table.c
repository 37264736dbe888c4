/* A trace's idle time, by its cause and where the host was. */
#include "analysis/trace/folded_tree.h"
#include "report/trace/waits.h"

enum { MOST_SHOWN = 5 };

struct gap_row {
    const struct rf_gap_total *gap;
    const struct rf_process *process;
    struct rf_phrase place;
    bool shows_rank;
    bool shows_pid;
    bool has_nested;
    bool follows_blocking;
};

#define RF_ROW struct gap_row
static const struct rf_column columns[] = {
    {"cause", RF_VIA(gap, cause), .names = rf_gap_cause_names, RF_SHOW(5, "Cause", TEXT)},
    {"scope", RF_VIA(gap, path)},
    {"count", RF_VIA(gap, count), RF_SHOW(6, "Gaps", COUNT)},
    {"seconds", RF_VIA(gap, seconds), RF_SHOW(7, "Idle", SECONDS)},
    {"pct_of_wall", RF_VIA(gap, pct_of_wall), RF_SHOW(8, "Share", PERCENT)},
    {"with_nested_s", RF_VIA(gap, with_nested_s)},
    {NULL, RF_VIA(gap, with_nested_s), RF_WHEN(has_nested), RF_SHOW(9, "With nested", SECONDS)},
    {"rank", RF_VIA(process, rank)},
    {NULL, RF_VIA(process, rank), RF_WHEN(shows_rank), RF_SHOW(3, "Rank", ID)},
    {"pid", RF_VIA(process, pid)},
    {NULL, RF_VIA(process, pid), RF_WHEN(shows_pid), RF_SHOW(4, "PID", ID)},
    {NULL, RF_AT(place), RF_SHOW(1, "The host was in", NAME)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
    {"after_blocking_s", RF_VIA(gap, owed_s)},
    {NULL, RF_VIA(gap, owed_s), RF_WHEN(follows_blocking), RF_SHOW(10, "After blocking", SECONDS)},
};

static const struct rf_table_layout layout = {"gaps", "Why a card was idle", RF_COLUMNS(columns)};

static bool is_in_bare_step(const struct rf_gap_total *gap)
{
    return gap->path && strcmp(gap->path, RF_ALL_STEPS) == 0;
}

static struct rf_phrase place_of(const struct rf_gap_total *gap)
{
    if (!gap->name)
        return rf_phrase("(nothing that was recorded)");
    if (gap->owner)
        return rf_phrase("%s" RF_SCOPE_SEPARATOR "%s", gap->owner, gap->name);
    return rf_phrase("%s", is_in_bare_step(gap) ? "(a step, between operators)" : gap->name);
}

void rf_add_gaps(const struct rf_job *job)
{
    const double least_shown_pct = 1;
    const bool has_several = job->whole->run->process_count > 1;
    rf_document_table(job->whole->document, &layout);
    RF_EACH (gap, job->gaps.items, job->gaps.count) {
        const bool has_rank = rf_is_known(gap->process->rank);
        const struct gap_row values = {gap,
                                       gap->process,
                                       place_of(gap),
                                       .shows_rank = has_several && has_rank,
                                       .shows_pid = has_several && !has_rank,
                                       .follows_blocking = gap->owed_s > 0.1 * gap->seconds,
                                       .has_nested = gap->with_nested_s > gap->seconds &&
                                                     !is_in_bare_step(gap)};
        const struct rf_row row = rf_section_add(job->whole, &layout, &values);
        if (gap->synchronises && gap->cause == RF_HOST_LATE)
            rf_row_note(row, "it makes the host wait until the card has run dry");
        if (gap - job->gaps.items >= MOST_SHOWN || !(gap->pct_of_wall >= least_shown_pct))
            rf_row_defer(row);
    }
}
