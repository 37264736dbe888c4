#include "report/diff.h"

#include <stdlib.h>

#include "api/options/roofs.h"
#include "api/options/subject.h"
#include "api/outputs/labels.h"
#include "catalog/devices.h"
#include "import/load.h"
#include "run/command_line.h"
#include "run/redact.h"

struct request {
    struct rf_diff diff;
    struct rf_spec gpu;
    struct rf_run *runs[2];
    struct rf_label labels[2];
    struct rf_run *roofs;
    struct rf_destination destination;
    struct rf_document document;
    double most_pct; /* unknown without --fail-over */
};

static enum rf_status read_limit(const char *text, double *out, struct rf_error *err)
{
    *out = RF_UNKNOWN;
    if (!text)
        return RF_OK;
    char *end;
    *out = strtod(text, &end);
    if (end == text || end[*end == '%'] || !(*out >= 0 && isfinite(*out)))
        return RF_FAIL(err, RF_ERR_INPUT, "--fail-over takes a percentage, as in 5; not '%s'",
                       text);
    return RF_OK;
}

static enum rf_status read_options(const struct rf_arguments *arguments, struct request *request,
                                   struct rf_error *err)
{
    struct rf_diff *diff = &request->diff;
    const char *const paths[] = {rf_argument_nth(arguments, NULL, 0),
                                 rf_argument_nth(arguments, NULL, 1)};
    struct rf_load_options loading = {.may_add_up = true};
    if (!paths[1])
        return RF_FAIL(err, RF_ERR_INPUT, "diff needs two files, as in `%s`",
                       rf_diff_command.example);
    RF_TRY(read_limit(rf_argument(arguments, "--fail-over"), &request->most_pct, err));
    RF_TRY(rf_argument_decimal(arguments, &loading.decimal, err));
    RF_TRY(rf_argument_roof(arguments, &diff->options, err));
    RF_TRY(rf_destination_choose(arguments, &request->destination, err));
    if (rf_argument(arguments, "--gpu")) {
        RF_TRY(rf_catalog_find(rf_argument(arguments, "--gpu"), &request->gpu, err));
        diff->options.gpu = &request->gpu;
        rf_note_assumed_card(&request->document, &request->gpu);
    }
    RF_TRY(rf_given_roofs_read(arguments, &request->roofs, err));
    for (size_t i = 0; i < RF_COUNT(paths); i++) {
        RF_TRY(rf_load_file(paths[i], loading, &request->runs[i], err));
        request->labels[i] = rf_operand_label(arguments, paths[i], request->runs[i]);
        rf_run_drop_arguments(request->runs[i]);
        if (rf_argument(arguments, "--redact"))
            rf_run_redact(request->runs[i]);
    }
    diff->options.roofs = request->roofs;
    diff->before = request->runs[0];
    diff->after = request->runs[1];
    diff->before_name = request->labels[0].text;
    diff->after_name = request->labels[1].text;
    return RF_OK;
}

static enum rf_status judge(const struct rf_diff *diff, double most_pct, struct rf_error *err)
{
    if (!rf_is_known(most_pct))
        return RF_OK;
    if (diff->compared == 0)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "the runs have no timed kernel or roof in common, so --fail-over has nothing to check");
    if (isinf(diff->worst_pct))
        return RF_FAIL(err, RF_ERR_CHECK, "%s was measured before, and now fails", diff->worst);
    if (diff->worst_pct > most_pct)
        return RF_FAIL(err, RF_ERR_CHECK, "%.1f%% slower, which is over %g%%: %s", diff->worst_pct,
                       most_pct, diff->worst);
    /* What it never reached would only count as removed. */
    if (diff->after->incomplete && !diff->before->incomplete)
        return RF_FAIL(err, RF_ERR_INPUT, "%s is incomplete, so it cannot pass --fail-over: %s",
                       diff->after_name, diff->after->incomplete);
    return RF_OK;
}

static enum rf_status compare(const struct rf_arguments *arguments, struct request *request,
                              struct rf_error *err)
{
    RF_TRY(read_options(arguments, request, err));
    RF_TRY(rf_diff_add(&request->document, &request->diff, err));
    if (rf_argument(arguments, "--table"))
        request->document.csv_table = rf_argument(arguments, "--table");
    RF_TRY(rf_destination_write(request->destination, &request->document, err));
    return judge(&request->diff, request->most_pct, err);
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request request = {.document = rf_document_new()};
    const enum rf_status status = compare(arguments, &request, err);
    rf_document_free(&request.document);
    rf_run_free(request.runs[0]);
    rf_run_free(request.runs[1]);
    rf_run_free(request.roofs);
    return status;
}

static const struct rf_option options[] = {
    {"--fail-over", "PERCENT", "exit with 1 if a kernel or a roof is slower by more than this"},
    {"--gpu", "NAME", "the card, for the chart's roofs"},
    RF_ROOFS_OPTION,
    RF_ROOF_OPTION,
    RF_PRECISION_OPTION,
    {"--table", "NAME", "which table CSV holds: kernels or roofs"},
    RF_DECIMAL_OPTION,
    {0},
};

const struct rf_command rf_diff_command = {
    .name = "diff",
    .operands = " BEFORE AFTER",
    .most_operands = 2,
    .summary = "Show which kernels and roofs changed between two runs",
    .example = "rafter diff before.json after.json --fail-over 5",
    .options = options,
    .run = run,
};
