#include "report/report.h"

#include "analysis/gate.h"
#include "report/trace/work_tables.h"

static enum rf_status add_device(struct rf_section section, struct rf_groups *groups,
                                 struct rf_error *err)
{
    char label[RF_LABEL_BYTES];
    if (section.run->device_count > 1)
        section.label = rf_card_label(&section, RF_UNKNOWN, label);
    RF_TRY(rf_choose_roofs(&section, err));
    rf_groups_judge(groups, section.device, &section.roofs);
    rf_describe_device(&section);
    if (rf_run_has_predicted_times(section.run))
        return rf_add_kernels(&section, groups, err);
    rf_add_ladder(&section, groups->devices[section.device].paths);
    rf_add_sustained(&section);
    rf_add_energy(&section);
    rf_add_shortfalls(&section);
    rf_add_precisions(&section, groups);
    rf_add_measurements(&section);
    rf_note_ncu_command(&section, groups);
    return rf_add_kernels(&section, groups, err);
}

/* People see them where a file has only times, since little else can be said of it. */
static void add_imported_kinds(struct rf_section section, const struct rf_groups *groups)
{
    const struct rf_kinds kinds = rf_kinds_of(groups, NULL);
    section.is_hidden = kinds.all.judged_s > 0 || kinds.all.seconds == 0 || groups->count < 5;
    rf_add_kinds(&section, &kinds);
}

enum rf_status rf_report_add(struct rf_report *report, const struct rf_run *run, const char *label,
                             struct rf_error *err)
{
    struct rf_document *document = report->document;
    const struct rf_report_options *options = report->options;
    const bool has_wall_time = rf_run_has_wall_time(run);
    if (run->device_count == 0 && !has_wall_time)
        return RF_FAIL(err, RF_ERR_INPUT, "the run holds no device, so there is nothing to report");
    document->title = "Roofline report";
    document->csv_table = "kernels";
    rf_describe_run(document, run, label);
    rf_kernel_choice_tally(options->choice, run);

    const bool merges = !options->per_launch && !rf_run_has_own_measurements(run) &&
                        !rf_run_has_predicted_times(run);
    RF_AUTO(rf_groups_free) struct rf_groups groups = {0};
    RF_TRY(rf_groups_build(run, merges, &groups, err));
    struct rf_section section = {
        .report = report, .document = document, .options = options, .run = run, .label = label};
    document->leads_with_summary |= strcmp(run->source, "import") == 0;
    if (has_wall_time)
        RF_TRY(rf_add_profile(&section, &groups, err));
    for (; !has_wall_time && section.device < (int)run->device_count; section.device++)
        RF_TRY(add_device(section, &groups, err));
    if (!has_wall_time && !rf_run_has_own_measurements(run) && !rf_run_has_predicted_times(run))
        add_imported_kinds(section, &groups);
    if (rf_run_has_own_measurements(run))
        rf_add_peers(&section);
    rf_add_operands_table(&section);
    return RF_OK;
}

static void describe_choice(struct rf_document *document, const struct rf_kernel_choice *choice)
{
    const double pct = rf_percent(choice->chosen.seconds, choice->all.seconds);
    rf_document_fact(document, "Chosen",
                     "--kernel %s: %.0f of %.0f launches%s. Shares, totals and the other tables "
                     "are of all kernels.",
                     choice->pattern, choice->chosen.launches, choice->all.launches,
                     rf_is_known(pct) ? rf_phrase(", with %.1f%% of their time", pct).text : "");
}

enum rf_status rf_report_finish(struct rf_report *report, struct rf_error *err)
{
    if (report->options->choice)
        describe_choice(report->document, report->options->choice);
    rf_add_operand_pairs(report);
    rf_add_savings(report->document, &report->savings);
    if (report->gate) {
        RF_NEED_MEMORY(!report->gate->arena.exhausted, err);
        rf_add_gate(report->document, report->gate);
    }
    rf_charts_finish(report->document);
    return report->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_report_free(struct rf_report *report)
{
    rf_operand_rates_free(&report->operands);
    rf_arena_free(&report->arena);
}

enum rf_status rf_report_run(struct rf_document *document, const struct rf_run *run,
                             const struct rf_report_options *options, struct rf_error *err)
{
    RF_AUTO(rf_report_free) struct rf_report report = {.document = document, .options = options};
    RF_TRY(rf_report_add(&report, run, NULL, err));
    return rf_report_finish(&report, err);
}
