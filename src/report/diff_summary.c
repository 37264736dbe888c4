#include "report/diff_summary.h"

struct verdict {
    const char *word;
    const char *state;
    double most_pct;
    const char *reason;
    const char *culprit; /* these two, where a loss is over the limit */
    double loss_pct;
};

#define RF_ROW struct verdict
static const struct rf_column verdict_columns[] = {
    {"verdict", RF_AT(word), RF_SHOW(1, "Verdict", TEXT)},
    {"state", RF_AT(state), .roles = RF_IS_STATE},
    {"limit_pct", RF_AT(most_pct), .kind = RF_CELL_PERCENT},
    {"culprit", RF_AT(culprit), .kind = RF_CELL_NAME},
    {"loss_pct", RF_AT(loss_pct), .kind = RF_CELL_PERCENT},
    {"reason", RF_AT(reason)},
};
#undef RF_ROW

static const struct rf_table_layout verdict_layout = {
    "verdict", "Verdict", RF_COLUMNS(verdict_columns), .place = RF_IN_SUMMARY,
    .sentence =
        "{verdict}: [{culprit} is {loss_pct} slower, and the limit is {limit_pct}][{reason}]."};

void rf_diff_add_verdict_table(struct rf_document *document)
{
    rf_document_table(document, &verdict_layout);
}

void rf_diff_add_verdict(struct rf_document *document, const struct rf_diff *diff, double most_pct,
                         enum rf_status outcome, const char *reason)
{
    struct rf_phrase all_clear =
        rf_phrase("nothing that is checked is slower by more than %g%% and its noise", most_pct);
    if (diff->added_count > 0)
        RF_APPEND(all_clear.text, ", but ",
                  rf_phrase("%zu added %s no earlier one to be held to", diff->added_count,
                            diff->added_count == 1 ? "kernel has" : "kernels have")
                      .text);
    struct verdict verdict = {"NO PASS", "inconclusive", most_pct, reason, NULL, RF_UNKNOWN};
    if (outcome == RF_OK)
        verdict = (struct verdict){"PASS", "pass", most_pct, all_clear.text, NULL, RF_UNKNOWN};
    else if (outcome == RF_ERR_CHECK && (isinf(diff->worst_pct) || diff->is_of_traces))
        verdict = (struct verdict){"FAIL", "fail", most_pct, reason, NULL, RF_UNKNOWN};
    else if (outcome == RF_ERR_CHECK)
        verdict = (struct verdict){"FAIL", "fail", most_pct, NULL, diff->worst, diff->worst_pct};
    rf_document_add(document, &verdict_layout, &verdict);
}

struct total_row {
    const struct rf_total_change *total;
    const char *measure;
    const char *basis;
    const char *verdict;
    double launch_change_pct; /* unknown for none */
    double judged_pct;        /* unknown unless the change at one clock would mislead */
    double clocks_hz[2];
    const char *unchecked;
};

/* Its first columns are those of two traces' table. */
#define RF_ROW struct total_row
static const struct rf_column total_columns[] = {
    {"measure", RF_AT(measure), RF_SHOW(1, "Measure", TEXT)},
    {"basis", RF_AT(basis)},
    {"status", RF_VIA(total, status), .names = rf_change_names},
    {"before_seconds", RF_VIA(total, before_s), .kind = RF_CELL_SECONDS},
    {"seconds", RF_VIA(total, seconds), .kind = RF_CELL_SECONDS},
    {"change_s", RF_VIA(total, change_s)},
    {"change_pct", RF_VIA(total, change_pct), .kind = RF_CELL_CHANGE},
    {"at_one_clock_pct", RF_VIA(total, at_one_clock_pct), .kind = RF_CELL_CHANGE},
    {"noise_pct", RF_VIA(total, noise_pct)},
    {"before_launches", RF_VIA(total, before_launches), .kind = RF_CELL_COUNT},
    {"launches", RF_VIA(total, launches), .kind = RF_CELL_COUNT},
    {"before_clock_hz", RF_AT(clocks_hz[RF_BEFORE]), .kind = RF_CELL_HERTZ},
    {"clock_hz", RF_AT(clocks_hz[RF_AFTER]), .kind = RF_CELL_HERTZ},
    {"verdict", RF_AT(verdict)},
    {"not_checked_because", RF_AT(unchecked)},
    {"launch_change_pct", RF_AT(launch_change_pct), .kind = RF_CELL_CHANGE},
    {"judged_pct", RF_AT(judged_pct), .kind = RF_CELL_CHANGE},
};

static const struct rf_table_layout total_layout = {
    "change", "What changed", RF_COLUMNS(total_columns), .place = RF_IN_SUMMARY,
    .sentence = "{measure} went from {before_seconds} to {seconds} ({change_pct}"
                "[, or {at_one_clock_pct} at one clock], {verdict})."
                "[ It is judged as {judged_pct}, since a gain must also show in time.]"
                "[ Launches went from {before_launches} to {launches} ({launch_change_pct}).]"
                "[ The SMs' clock went from {before_clock_hz} to {clock_hz}.]"
                "[ It cannot fail the check, since {not_checked_because}.]"};

/* NULL if it can. */
static const char *why_total_cannot_fail(const struct rf_diff *diff)
{
    if (diff->ignores_total)
        return "--ignore-total was given";
    if (diff->before->incomplete)
        return "the earlier run is incomplete";
    if (rf_run_is_trace(diff->before) || rf_run_is_trace(diff->after) ||
        strcmp(diff->before->source, diff->after->source) != 0)
        return "the runs were recorded in different ways";
    return NULL;
}

/* An unconfirmed guess is checked only through the total. */
static void weigh_guesses(struct rf_diff *diff, const struct rf_changes *changes)
{
    const bool checks_total =
        rf_is_known(changes->total.change_pct) && !why_total_cannot_fail(diff);
    diff->compared -= checks_total ? 0 : changes->unconfirmed_count;
    diff->added_count = changes->kernel_tally[RF_CHANGE_ADDED];
    const struct rf_kernel_change *guess = rf_worst_guess(changes, checks_total, &diff->doubt_pct);
    if (guess)
        RF_FORMAT(diff->doubt, "%s was %s", guess->kernel->name, guess->former->name);
}

void rf_diff_add_total(struct rf_document *document, struct rf_diff *diff,
                       const struct rf_changes *changes)
{
    const struct rf_total_change *total = &changes->total;
    weigh_guesses(diff, changes);
    rf_document_table(document, &total_layout);
    if (!rf_is_known(total->change_pct))
        return;
    const bool is_of_some = diff->options.choice || diff->options.paths != RF_ALL_PATHS;
    const struct total_row row = {
        .total = total,
        .measure = is_of_some                        ? "The chosen kernels' total time"
                   : total->leaves_out_communication ? "Total kernel time, without communication,"
                                                     : "Total kernel time",
        .basis = "kernels",
        .verdict =
            total->status == RF_CHANGE_SAME ? "within noise" : rf_change_names[total->status],
        .launch_change_pct = total->launches == total->before_launches
                                 ? RF_UNKNOWN
                                 : 100 * (total->launches / total->before_launches - 1),
        .judged_pct = total->is_judged_cautiously ? total->judged_pct : RF_UNKNOWN,
        .clocks_hz = {changes->clocks_hz[RF_BEFORE], changes->clocks_hz[RF_AFTER]},
        .unchecked = why_total_cannot_fail(diff),
    };
    rf_document_add(document, &total_layout, &row);
    /* Rounding must not take the blame from a kernel that is the whole of the total. */
    if (!row.unchecked && rf_total_loss_pct(total) > diff->worst_pct * (1 + 1e-9)) {
        diff->worst_pct = rf_total_loss_pct(total);
        RF_COPY(diff->worst, "the total kernel time");
    }
}
