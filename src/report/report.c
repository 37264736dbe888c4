#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/target.h"
#include "catalog/devices.h"
#include "report/ncu_command.h"
#include "report/savings.h"

struct phrase {
    char text[1024];
};

static void say_text(struct phrase *phrase, const char *label, const char *text)
{
    char item[512];
    rf_format(item, sizeof item, "%s%s", label, text ? text : "");
    if (text && *text)
        rf_append(phrase->text, sizeof phrase->text, ", ", item);
}

static void say_number(struct phrase *phrase, const char *label, double value, const char *unit)
{
    char text[64];
    rf_format(text, sizeof text, "%.0f%s", value, unit);
    say_text(phrase, label, rf_is_known(value) ? text : NULL);
}

struct rf_phrase rf_software_phrase(const struct rf_run *run)
{
    struct phrase versions = {0};
    say_text(&versions, "driver ", run->versions.driver);
    say_text(&versions, "CUDA ", run->versions.cuda);
    say_text(&versions, "cuBLASLt ", run->versions.cublaslt);
    say_text(&versions, "CUPTI ", run->versions.cupti);
    if (versions.text[0])
        say_text(&versions, "rafter ", run->versions.rafter);
    return rf_phrase("%s", versions.text);
}

static void describe_run(struct rf_document *document, const struct rf_run *run, const char *label)
{
    struct phrase about = {0};
    say_text(&about, "", label);
    say_text(&about, "", run->source);
    say_text(&about, "", run->mode);
    say_text(&about, "", run->created);
    say_text(&about, "operands ", run->operands);
    say_number(&about, "seed ", run->seed, "");
    rf_document_fact(document, "Run", "%s", about.text);

    rf_document_fact(document, "Software", "%s", rf_software_phrase(run).text);

    if (run->incomplete)
        rf_document_note(document, "This run is incomplete: %s.", run->incomplete);
    if (strcmp(run->source, "published") == 0)
        rf_document_note(document, "These figures were published by others, on different cards of "
                                   "this model. rafter did not measure them.");
    if (rf_run_is_prediction(run))
        rf_document_note(document, "Predicted times are floors: the least work, done at the roofs. "
                                   "They are not measurements.");
}

void rf_describe_device(const struct rf_section *section)
{
    const struct rf_device *device = &section->run->devices[section->device];
    const struct rf_spec *spec = &section->roofs.spec;
    struct phrase about = {0};
    say_text(&about, "", rf_run_is_profile(section->run) ? section->label : NULL);
    say_text(&about, "", device->name[0] ? device->name : "not named in the file");
    say_text(&about, "compute capability ", device->compute_capability);
    say_number(&about, "", device->sms, " SMs");
    say_number(&about, "power limit ", device->power_limit_w, " W");
    say_text(&about, "on ", device->host);
    rf_document_fact(section->document, "Card", "%s", about.text);

    if (spec->basis == RF_SPEC_DATASHEET)
        rf_document_fact(section->document, "Peaks",
                         "datasheet of %s (%s); dense unless marked sparse", spec->name, spec->id);
    else if (spec->basis == RF_SPEC_STATED)
        rf_document_fact(section->document, "Peaks", "%s", spec->name);
    else if (spec->basis == RF_SPEC_ARCHITECTURE)
        rf_document_fact(
            section->document, "Peaks",
            "not from a datasheet: %s rates x %.0f SMs x %.0f MHz; dense unless marked sparse",
            spec->architecture, spec->sms, spec->tensor_clock_hz / 1e6);
    else if (!device->failure[0])
        rf_document_note(section->document,
                         "The card's peaks are not known, so percentages of them are "
                         "left empty. Name the card with --gpu; `rafter devices` lists the names.");

    const int sm_version = rf_sm_version(device->compute_capability);
    if (sm_version > 0 && spec->sm_version > 0 && sm_version != spec->sm_version)
        rf_document_note(section->document,
                         "WRONG CARD: the run is from compute capability %s, and %s is %d.%d.",
                         device->compute_capability, spec->name, spec->sm_version / 10,
                         spec->sm_version % 10);
    if (device->power_limit_w < device->default_power_limit_w)
        rf_document_note(section->document,
                         "The power limit, %.0f W, is below the card's default of %.0f W.",
                         device->power_limit_w, device->default_power_limit_w);
    rf_note_faults(section);
}

/* The card of --roofs that serves, or -1: another model's roofs, or those at another power limit,
 * would give percentages that mean nothing. A prediction can be made for any card. */
static int lending_card(const struct rf_section *section)
{
    const struct rf_report_options *options = section->options;
    const struct rf_device *own = &section->run->devices[section->device];
    if (!options->roofs)
        return -1;
    if (own->name[0] && !rf_run_is_prediction(section->run))
        return rf_card_with_roofs_for(options->roofs, own);
    for (int i = 0; i < (int)options->roofs->device_count; i++)
        if (!options->gpu || rf_device_is_of(&options->roofs->devices[i], options->gpu))
            return i;
    return -1;
}

static enum rf_status find_spec(const struct rf_section *section, struct rf_spec *out,
                                struct rf_error *err)
{
    const struct rf_device *own = &section->run->devices[section->device];
    if (section->options->gpu) {
        *out = *section->options->gpu;
        return RF_OK;
    }
    const int lender =
        own->name[0] && !rf_run_is_prediction(section->run) ? -1 : lending_card(section);
    return rf_catalog_identify(lender >= 0 ? &section->options->roofs->devices[lender] : own, out,
                               err);
}

static struct rf_phrase said_card(const struct rf_device *device)
{
    return rf_is_known(device->power_limit_w)
               ? rf_phrase("%.200s at %.0f W", device->name, device->power_limit_w)
               : rf_phrase("%.200s", device->name);
}

void rf_note_lenders_failure(struct rf_document *document, const struct rf_device *lender)
{
    if (lender->failure[0])
        rf_document_note(document, "The roofs are from a card that falls short (%s).",
                         lender->failure);
}

enum rf_status rf_choose_roofs(struct rf_section *section, struct rf_error *err)
{
    const struct rf_run *given = section->options->roofs;
    const struct rf_device *own = &section->run->devices[section->device];
    const int lender = lending_card(section);
    struct rf_roofs *roofs = &section->roofs;
    roofs->run = lender >= 0 ? given : section->run;
    roofs->device = lender >= 0 ? lender : section->device;
    RF_TRY(find_spec(section, &roofs->spec, err));
    if (given && lender < 0)
        rf_document_note(section->document,
                         "WRONG CARD: --roofs is from %s, and is not used for %s.",
                         said_card(&given->devices[0]).text,
                         own->name[0] ? said_card(own).text : roofs->spec.name);
    if (given && lender >= 0)
        rf_note_lenders_failure(section->document, &given->devices[lender]);
    if (given && lender >= 0 && own->name[0] && given->devices[lender].name[0] &&
        strcmp(own->name, given->devices[lender].name) != 0)
        rf_document_note(section->document, "The prediction for %s takes the roofs of %s.",
                         own->name, given->devices[lender].name);
    rf_roofs_choose(roofs, section->plans, section->options->roof);
    return RF_OK;
}

static enum rf_status add_device(struct rf_section section, struct rf_groups *groups,
                                 struct rf_error *err)
{
    char label[512];
    if (section.run->device_count > 1) {
        const double index =
            rf_known_or(section.run->devices[section.device].index, section.device);
        rf_format(label, sizeof label, "gpu%.0f%s%s", index, section.label ? " " : "",
                  section.label ? section.label : "");
        section.label = label;
    }
    RF_TRY(rf_choose_roofs(&section, err));
    rf_groups_judge(groups, section.device, &section.roofs);
    rf_describe_device(&section);
    if (rf_run_is_prediction(section.run))
        return rf_add_kernels(&section, groups, err);
    rf_add_ladder(&section, rf_groups_paths(groups, section.device));
    rf_add_memory(&section);
    rf_add_sustained(&section);
    rf_add_energy(&section);
    rf_add_shortfalls(&section);
    rf_add_precisions(&section, groups);
    rf_add_measurements(&section);
    rf_note_recollection(&section, groups);
    return rf_add_kernels(&section, groups, err);
}

enum rf_status rf_report_add(struct rf_report *report, const struct rf_run *run, const char *label,
                             struct rf_error *err)
{
    struct rf_document *document = report->document;
    const struct rf_report_options *options = report->options;
    const bool is_profile = rf_run_is_profile(run);
    if (run->device_count == 0 && !is_profile)
        return RF_FAIL(err, RF_ERR_INPUT, "the run holds no device, so there is nothing to report");
    document->title = "Roofline report";
    document->csv_table = "kernels";
    describe_run(document, run, label);

    if (report->plans.count == 0)
        RF_TRY(rf_plans_load(&report->plans, err));
    struct rf_groups groups = {0};
    enum rf_status status = rf_groups_build(
        &report->plans, run,
        !options->per_launch && !rf_run_is_bench(run) && !rf_run_is_prediction(run), &groups, err);
    struct rf_section section = {.report = report,
                                 .document = document,
                                 .options = options,
                                 .plans = &report->plans,
                                 .run = run,
                                 .label = label};
    if (status == RF_OK && is_profile)
        status = rf_add_profile(&section, &groups, err);
    for (; status == RF_OK && !is_profile && section.device < (int)run->device_count;
         section.device++)
        status = add_device(section, &groups, err);
    if (rf_run_is_bench(run))
        rf_add_peers(&section);
    rf_pair_operands(document, run);
    rf_groups_free(&groups);
    return status;
}

enum rf_status rf_report_finish(struct rf_report *report, struct rf_error *err)
{
    return report->arena.exhausted ? RF_FAIL_NO_MEMORY(err)
                                   : rf_rank_savings(report->document, err);
}

void rf_report_free(struct rf_report *report)
{
    rf_plans_free(&report->plans);
    rf_arena_free(&report->arena);
}

enum rf_status rf_report_run(struct rf_document *document, const struct rf_run *run,
                             const struct rf_report_options *options, struct rf_error *err)
{
    struct rf_report report = {.document = document, .options = options};
    enum rf_status status = rf_report_add(&report, run, NULL, err);
    if (status == RF_OK)
        status = rf_report_finish(&report, err);
    rf_report_free(&report);
    return status;
}
