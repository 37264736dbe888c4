#include <string.h>

#include "api/options/roofs.h"
#include "api/options/subject.h"
#include "api/options/work.h"
#include "api/outputs/labels.h"
#include "api/outputs/saving.h"
#include "catalog/devices.h"
#include "import/load.h"
#include "import/nvprof/join.h"
#include "run/command_line.h"
#include "run/merge.h"
#include "run/redact.h"

struct request {
    const struct rf_arguments *arguments;
    struct rf_destination destination;
    struct rf_report_options options;
    struct rf_work_options work;
    struct rf_spec gpu;
    struct rf_run *roofs;
    struct rf_load_options loading;
    struct rf_document document;
    struct rf_report report;
    struct rf_run *run; /* not yet reported, since the next file may be another part of it */
    const char *run_path;
};

static enum rf_status read_options(struct request *request, struct rf_error *err)
{
    const struct rf_arguments *arguments = request->arguments;
    if (!rf_argument_nth(arguments, NULL, 0))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "report needs a file: a rafter run, a profiler's output or a table");
    RF_TRY(rf_argument_decimal(arguments, &request->loading.decimal, err));
    RF_TRY(rf_argument_roof(arguments, &request->options, err));
    RF_TRY(rf_destination_choose(arguments, &request->destination, err));
    request->options.per_launch = rf_argument(arguments, "--per-launch") != NULL;
    request->loading.may_add_up = !request->options.per_launch && !rf_argument(arguments, "--save");

    const char *gpu = rf_argument(arguments, "--gpu");
    if (gpu) {
        RF_TRY(rf_catalog_find(gpu, &request->gpu, err));
        request->options.gpu = &request->gpu;
        rf_note_assumed_card(&request->document, &request->gpu);
    }
    RF_TRY(rf_given_roofs_read(arguments, &request->roofs, err));
    request->options.roofs = request->roofs;
    return rf_work_options_read(arguments, &request->work, err);
}

static enum rf_status add_run(struct request *request, bool is_one_of_several, struct rf_error *err)
{
    const struct rf_arguments *arguments = request->arguments;
    const char *save = rf_argument(arguments, "--save");
    if (save && is_one_of_several)
        return RF_FAIL(err, RF_ERR_INPUT, "--save takes one input file, or the ranks of one job");
    const struct rf_label label = rf_operand_label(arguments, request->run_path, request->run);
    RF_TRY(rf_work_options_apply(&request->work, request->run, err));
    if (!rf_argument(arguments, "--arguments"))
        rf_run_drop_arguments(request->run);
    if (rf_argument(arguments, "--redact"))
        rf_run_redact(request->run);
    RF_TRY(
        rf_report_add(&request->report, request->run, is_one_of_several ? label.text : NULL, err));
    return save ? rf_run_deliver(arguments, request->run, save, err) : RF_OK;
}

/* Sets *has_several once a file turns out to be a run of its own. */
static enum rf_status add_file(struct request *request, const char *path, bool *has_several,
                               struct rf_error *err)
{
    struct rf_run *next = NULL;
    RF_TRY(rf_load_file(path, request->loading, &next, err));
    if (request->run && rf_runs_complement(request->run, next))
        return rf_runs_join(&request->run, next, err);
    enum rf_status status = RF_OK;
    if (request->run && rf_runs_are_one_job(request->run, next)) {
        status = rf_run_append(request->run, next, RF_EVERY_PROCESS, err);
        rf_run_free(next);
        return status;
    }
    if (request->run) {
        *has_several = true;
        status = add_run(request, true, err);
    }
    rf_run_free(request->run);
    request->run = next;
    request->run_path = path;
    return status;
}

static enum rf_status report(struct request *request, struct rf_error *err)
{
    RF_TRY(read_options(request, err));
    bool has_several = false;
    const char *path;
    for (size_t i = 0; (path = rf_argument_nth(request->arguments, NULL, i)); i++)
        RF_TRY(add_file(request, path, &has_several, err));
    RF_TRY(add_run(request, has_several, err));
    RF_TRY(rf_report_finish(&request->report, err));
    const char *table = rf_argument(request->arguments, "--table");
    if (table)
        request->document.csv_table = table;
    return rf_destination_write(request->destination, &request->document, err);
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request request = {.arguments = arguments, .document = rf_document_new()};
    request.report = (struct rf_report){.document = &request.document, .options = &request.options};
    const enum rf_status status = report(&request, err);
    rf_report_free(&request.report);
    rf_document_free(&request.document);
    rf_work_options_free(&request.work);
    rf_run_free(request.run);
    rf_run_free(request.roofs);
    return status;
}

static const struct rf_option options[] = {
    {"--gpu", "NAME", "the card: a catalogue name, a driver's name or a profile file"},
    RF_ROOFS_OPTION,
    RF_ROOF_OPTION,
    RF_PRECISION_OPTION,
    RF_WORK_OPTION,
    RF_COUNTS_OPTION,
    {"--per-launch", NULL, "a row for each launch, in the file's order"},
    {"--table", "NAME", "which table CSV holds, as in ladder or wall_time (default kernels)"},
    RF_DECIMAL_OPTION,
    RF_ARGUMENTS_OPTION,
    {"--save", "FILE", "also save the input as a run file"},
    {0},
};

const struct rf_command rf_report_command = {
    .name = "report",
    .operands = " FILE...",
    .most_operands = SIZE_MAX,
    .summary = "Report on run files, profilers' output and tables of your own",
    .example = "rafter report profile.csv --gpu h100-sxm",
    .options = options,
    .run = run,
};
