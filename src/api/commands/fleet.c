#include <stdlib.h>

#include "api/commands/fleet_files.h"
#include "api/options/shared.h"
#include "base/say.h"
#include "report/fleet/fleet.h"

struct request {
    const char **paths;
    struct rf_fleet *fleet;
    struct rf_destination destination;
    struct rf_document document;
};

static enum rf_status read_allowance(const char *text, double *out, struct rf_error *err)
{
    char *end;
    *out = text ? strtod(text, &end) / 100 : RF_UNKNOWN;
    if (text && (end == text || end[*end == '%'] || !(*out > 0 && *out < 1)))
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--tolerance takes a percentage between 0 and 100, as in 8; not '%s'", text);
    return RF_OK;
}

static enum rf_status read_options(const struct rf_arguments *arguments, struct request *request,
                                   struct rf_error *err)
{
    struct rf_fleet_options options = {.sold = rf_argument(arguments, "--expect"),
                                       .hosts_path = rf_argument(arguments, "--hosts"),
                                       .redacts = rf_argument(arguments, "--redact") != NULL};
    long long cards = 0;
    RF_TRY(rf_argument_integer(arguments, "--cards", 1, INT_MAX, &cards, err));
    options.cards = cards > 0 ? (double)cards : RF_UNKNOWN;
    RF_TRY(read_allowance(rf_argument(arguments, "--tolerance"), &options.allowance, err));
    RF_TRY(rf_destination_choose(arguments, &request->destination, err));

    request->paths = calloc(arguments->count + 1, sizeof *request->paths);
    if (!request->paths)
        return RF_FAIL_NO_MEMORY(err);
    for (size_t i = 0, count = 0; i < arguments->count; i++)
        if (!arguments->given[i].option)
            request->paths[count++] = arguments->given[i].value;
    if (!request->paths[0])
        return RF_FAIL(err, RF_ERR_INPUT, "fleet needs bench runs, or a folder of them, as in `%s`",
                       rf_fleet_command.example);
    return rf_fleet_new(&options, &request->fleet, err);
}

static enum rf_status judge(const struct rf_arguments *arguments, struct request *request,
                            struct rf_error *err)
{
    RF_TRY(read_options(arguments, request, err));
    RF_TRY(rf_fleet_load(request->fleet, request->paths, request->destination.path, err));
    RF_TRY(rf_fleet_judge(request->fleet, err));
    rf_report_fleet(&request->document, request->fleet);
    if (rf_argument(arguments, "--table"))
        request->document.csv_table = rf_argument(arguments, "--table");
    RF_TRY(rf_destination_write(request->destination, &request->document, err));
    RF_TRY(rf_fleet_outcome(request->fleet, err));
    rf_say("%s", err->message);
    return RF_OK;
}

static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request request = {.document = rf_document_new()};
    const enum rf_status status = judge(arguments, &request, err);
    rf_document_free(&request.document);
    rf_fleet_free(request.fleet);
    free(request.paths);
    return status;
}

static const struct rf_option options[] = {
    {"--expect", "NAME", "hold every card to what was sold: a card's name, or a profile file"},
    {"--cards", "N", "how many cards there should be"},
    {"--hosts", "FILE", "which hosts there should be, one a line"},
    {"--tolerance", "PERCENT", "how far below like cards' median is slow (default 10 to 20)"},
    {"--table", "NAME", "which table CSV holds: cards, findings, rates, missing, ..."},
    {0},
};

const struct rf_command rf_fleet_command = {
    .name = "fleet",
    .operands = " RUN_OR_FOLDER...",
    .most_operands = SIZE_MAX,
    .summary = "Find the cards that fall short, and why; also with --format prometheus",
    .example = "rafter fleet runs/ --expect h100-sxm -o fleet.html",
    .options = options,
    .own_format = &rf_prometheus_renderer,
    .run = run,
};
