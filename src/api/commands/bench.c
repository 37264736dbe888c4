#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/outputs/bench_output.h"
#include "base/output.h"
#include "base/say.h"
#include "bench/bench.h"
#include "fleet/standing.h"
#include "profile/roof_cache.h"
#include "report/report.h"
#include "run/merge.h"

struct request {
    struct rf_bench_options options;
    struct rf_bench_output output;
    const char *sold; /* may be NULL */
};

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

static void catch_interruptions(void)
{
    const struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < RF_COUNT(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], &action, &before);
        if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN)
            sigaction(SIGHUP, &before, NULL); /* under nohup */
    }
}

static void show_progress(const char *stage, size_t done, size_t total, const char *probe)
{
    fprintf(stderr, "\r\033[K%s %3zu%%  %s", stage, 100 * done / total, probe);
}

static enum rf_status read_cards(const struct rf_arguments *arguments,
                                 struct rf_bench_options *options, struct rf_error *err)
{
    const char *device = rf_argument(arguments, "--device");
    if (!device || strcmp(device, "all") != 0)
        return rf_argument_card(arguments, &options->device, &options->timeout_s, err);
    options->device = RF_ALL_DEVICES;
    return rf_argument_timeout(arguments, &options->timeout_s, err);
}

static enum rf_status read_load(const struct rf_arguments *arguments,
                                struct rf_bench_options *options, struct rf_error *err)
{
    const double longest_s = 86400;
    options->sustain_s = RF_UNKNOWN;
    RF_TRY(rf_argument_seconds(arguments, "--sustain", true, &options->sustain_s, err));
    if ((options->sustain_s > 0 && options->sustain_s < 1) || options->sustain_s > longest_s)
        return RF_FAIL(err, RF_ERR_INPUT, "--sustain must be 1 to %.0f seconds, or 0 for none",
                       longest_s);
    const char *operands = rf_argument(arguments, "--operands");
    const int found = !operands ? RF_RANDOM_OPERANDS
                      : strcmp(operands, "zeros,random") == 0
                          ? RF_BOTH_OPERANDS
                          : rf_name_index(rf_operands_names, RF_OPERANDS_COUNT, operands);
    if (found < 0)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--operands must be random, zeros or random,zeros, not '%s'", operands);
    options->operands = found;
    return RF_OK;
}

static enum rf_status read_options(const struct rf_arguments *arguments,
                                   struct rf_bench_options *options, struct rf_error *err)
{
    long long seed = 1;
    long long trips = 0;
    RF_TRY(read_cards(arguments, options, err));
    RF_TRY(read_load(arguments, options, err));
    RF_TRY(rf_argument_paths(arguments, &options->paths, err));
    RF_TRY(rf_argument_integer(arguments, "--seed", 0, UINT32_MAX, &seed, err));
    RF_TRY(rf_argument_integer(arguments, "--trips", 1, 1 << 24, &trips, err));
    for (const char *shape; (shape = rf_argument_nth(arguments, "--gemm", options->gemm_count));) {
        if (options->gemm_count == RF_MAX_USER_GEMMS)
            return RF_FAIL(err, RF_ERR_INPUT,
                           "a run takes %d --gemm shapes at most; split them over several",
                           RF_MAX_USER_GEMMS);
        RF_TRY(rf_gemm_shape_parse(shape, &options->gemms[options->gemm_count++], err));
    }
    options->seed = (uint64_t)seed;
    options->trips = (uint32_t)trips;
    options->is_quick = rf_argument(arguments, "--quick") != NULL;
    options->is_unhurried = rf_argument(arguments, "--unhurried") != NULL;
    options->skips_counting = rf_argument(arguments, "--time-only") != NULL;
    options->only = rf_argument(arguments, "--only");
    options->image_folder = rf_argument(arguments, "--counter-images");
    options->interrupted = &interrupted;
    options->progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    if (!options->image_folder)
        return RF_OK;
    char trial[PATH_MAX];
    rf_format(trial, sizeof trial, "%s/counters", options->image_folder);
    return rf_output_check(trial, err);
}

static enum rf_status deliver(const struct request *request, const struct rf_run *run,
                              struct rf_error *err)
{
    const struct rf_report_options options = {.paths = request->options.paths};
    const enum rf_status status = rf_bench_output_write(&request->output, run, &options, err);
    for (size_t i = 0;
         i < run->kernel_count && !request->options.skips_counting && !run->incomplete; i++) {
        if (run->kernels[i].uncounted && !run->devices[run->kernels[i].device].failure[0]) {
            rf_say("warning: counts marked analytic are known work, not counted: %s",
                   run->kernels[i].uncounted);
            break;
        }
    }
    return status;
}

/* The gravest thing that happened to a probe decides the exit status. */
static enum rf_status summarize(const struct rf_run *run, struct rf_error *err)
{
    size_t counts[RF_OUTCOME_COUNT] = {0};
    const struct rf_measurement *first[RF_OUTCOME_COUNT] = {0};
    for (size_t i = run->measurement_count; i-- > 0;) {
        counts[run->measurements[i].outcome]++;
        first[run->measurements[i].outcome] = &run->measurements[i];
    }
    const struct {
        enum rf_outcome outcome;
        enum rf_status status;
    } by_gravity[] = {
        {RF_FAILED, RF_ERR_GPU},
        {RF_INVALID, RF_ERR_CHECK},
        {RF_SKIPPED, counts[RF_MEASURED] > 0 ? RF_OK : RF_ERR_UNAVAILABLE},
    };
    for (size_t i = 0; i < RF_COUNT(by_gravity); i++) {
        const enum rf_outcome outcome = by_gravity[i].outcome;
        if (!first[outcome])
            continue;
        char others[48] = "";
        if (counts[outcome] > 1)
            rf_format(others, sizeof others, " and %zu more", counts[outcome] - 1);
        rf_error_set(err, "%s%s %s: %s", first[outcome]->name, others, rf_outcome_names[outcome],
                     first[outcome]->rate.reason);
        if (run->device_count > 1)
            rf_error_prefix(err, "gpu%.0f", run->devices[first[outcome]->device].index);
        if (by_gravity[i].status == RF_OK)
            rf_say("warning: %s", err->message);
        return by_gravity[i].status;
    }
    return RF_OK;
}

/* Beside its fellows, or what was sold, a card may fail that would pass alone. */
static enum rf_status cache_card(const struct request *request, const struct rf_standing *standing,
                                 struct rf_error *err)
{
    if (request->sold && standing->verdict == RF_FAILS)
        return RF_FAIL(err, RF_ERR_CHECK, "%s", standing->finding);
    if (standing->worth < RF_OF_THAT_LIMIT)
        return RF_FAIL(err, RF_ERR_CHECK, "%s", standing->doubt);
    struct rf_run *card = rf_run_of_card(standing->run, standing->device);
    enum rf_status status = card ? rf_roofs_vet(card, err) : RF_FAIL_NO_MEMORY(err);
    if (status == RF_OK)
        status = rf_roof_cache_store(card, err);
    rf_run_free(card);
    return status;
}

/* For `rafter profile`. A narrowed run would displace a whole one, and zeros are no roofs. */
static void cache_roofs(const struct request *request, const struct rf_run *run)
{
    const struct rf_bench_options *options = &request->options;
    if (options->only || options->trips || options->paths != RF_ALL_PATHS ||
        options->operands != RF_RANDOM_OPERANDS)
        return;
    struct rf_error err;
    struct rf_standings standings;
    rf_standings_of(&run, 1, request->sold, &standings, &err);
    for (size_t i = 0; i < standings.count; i++) {
        /* A failure has its own message. If the cache is at fault, profile will say so. */
        const struct rf_standing *card = &standings.cards[i];
        if (cache_card(request, card, &err) == RF_ERR_CHECK && card->verdict == RF_PASSES)
            rf_say("warning: gpu%.0f's roofs are not kept for profile: %s",
                   rf_standing_device(card)->index, err.message);
    }
    free(standings.cards);
}

/* A card that hangs or dies is a shortfall like any other, once there is a run that shows it. */
static enum rf_status deliver_verdict(const struct request *request, const struct rf_run *run,
                                      enum rf_status measured, struct rf_error *err)
{
    struct rf_fleet *node = request->output.node;
    RF_TRY(rf_fleet_add(node, run, NULL, err));
    RF_TRY(rf_fleet_judge(node, err));
    RF_TRY(deliver(request, run, err));
    if (measured != RF_OK && measured != RF_ERR_GPU)
        return measured;
    RF_TRY(rf_fleet_outcome(node, err));
    rf_say("%s", err->message);
    size_t cards = 0;
    if (!rf_argument(request->output.files.arguments, "--device") &&
        rf_bench_count_cards(&request->options, &cards, err) == RF_OK && cards > 1)
        rf_say("warning: that is only the first of this node's %zu cards; --device all judges each",
               cards);
    return RF_OK;
}

static void retire_stale_runs(const struct request *request, const struct rf_run *run,
                              bool is_saved, enum rf_status status)
{
    const int last_device = 63;
    const int device = request->options.device;
    const bool is_all = device == RF_ALL_DEVICES;
    const char *name = request->output.files.run_name;
    if (is_saved && is_all && name && rf_name_has_field(name, 'd'))
        rf_bench_output_retire(&request->output, (int)run->device_count, last_device);
    else if (!is_saved && (status == RF_ERR_GPU || status == RF_ERR_UNAVAILABLE))
        rf_bench_output_retire(&request->output, is_all ? 0 : device,
                               is_all ? last_device : device);
}

static enum rf_status bench(const struct request *request, struct rf_run *run, struct rf_error *err)
{
    catch_interruptions();
    const enum rf_status status = rf_bench_run(&request->options, run, err);
    if (request->options.progress)
        fputs("\r\033[K", stderr);
    cache_roofs(request, run);
    /* Where all cards were asked for, those that gave nothing are findings too. */
    const bool lists_cards = request->options.device == RF_ALL_DEVICES && run->device_count > 0 &&
                             status != RF_ERR_INPUT;
    const bool is_saved = run->measurement_count > 0 || lists_cards;
    retire_stale_runs(request, run, is_saved, status);
    if (!is_saved)
        return status != RF_OK ? status : summarize(run, err);
    if (request->output.node)
        return deliver_verdict(request, run, status, err);
    RF_TRY(deliver(request, run, err));
    return status != RF_OK ? status : summarize(run, err);
}

static enum rf_status read_expectation(const struct rf_arguments *arguments,
                                       struct request *request, struct rf_error *err)
{
    const double heating_s = 60;
    long long cards = 0;
    RF_TRY(rf_argument_integer(arguments, "--cards", 1, INT_MAX, &cards, err));
    if (cards > 1 && request->options.device != RF_ALL_DEVICES)
        return RF_FAIL(err, RF_ERR_INPUT, "--cards counts a node's cards; give --device all");
    request->sold = rf_argument(arguments, "--expect");
    const struct rf_fleet_options options = {.sold = request->sold,
                                             .allowance = RF_UNKNOWN,
                                             .cards = cards > 0 ? (double)cards : RF_UNKNOWN,
                                             .is_one_node = true,
                                             .redacts = rf_argument(arguments, "--redact") != NULL};
    if (!options.sold && cards == 0)
        return RF_OK;
    if (!request->options.is_quick && !rf_is_known(request->options.sustain_s))
        request->options.heat_s = heating_s;
    if (request->options.operands == RF_ZERO_OPERANDS)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "a verdict needs rates on random operands; give --operands random,zeros");
    return rf_fleet_new(&options, &request->output.node, err);
}

static enum rf_status run_command(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request request = {0};
    RF_TRY(read_options(arguments, &request.options, err));
    const int first_device = request.options.device == RF_ALL_DEVICES ? 0 : request.options.device;
    RF_TRY(rf_bench_output_choose(arguments, first_device, &request.output, err));
    struct rf_run *run = rf_run_new();
    enum rf_status status =
        run ? read_expectation(arguments, &request, err) : RF_FAIL_NO_MEMORY(err);
    if (status == RF_OK)
        status = bench(&request, run, err);
    rf_fleet_free(request.output.node);
    rf_run_free(run);
    return status;
}

static const struct rf_option options[] = {
    {"--device", "N|all", "the CUDA device to use (default 0), or all of them at once"},
    RF_PRECISION_OPTION,
    {"--quick", NULL, "one dense peak and one GEMM per precision, and DRAM"},
    {"--gemm", "MxNxK", "also this GEMM shape, in every chosen precision; may be repeated"},
    {"--sustain", "SECONDS",
     "hold each path under load this long; 0 drops the default BF16, FP8 and INT8"},
    {"--operands", "KINDS", "random (the default), zeros, or random,zeros for both"},
    {"--expect", "NAME", "heat the card for 60 s, and exit with 1 if it is not as it was sold"},
    {"--cards", "N", "how many cards the node should have; it too asks for a verdict"},
    {"--only", "PATTERNS", "only the probes whose names match, as in 'gemm.*,dram.read'"},
    {"--time-only", NULL, "leave the hardware counters alone"},
    {"--unhurried", NULL, "search every GEMM shape, however long that takes"},
    {"--seed", "N", "of the random operands (default 1)"},
    {"--trips", "N", "fix the peak kernels' loop count, for another profiler to check"},
    RF_TIMEOUT_OPTION,
    {"--save", "FILE", "where the run goes (default rafter-bench-DATE-TIME-PID.json)"},
    {"--counter-images", "DIR", "also keep CUPTI's raw counter images"},
    {0},
};

const struct rf_command rf_bench_command = {
    .name = "bench",
    .operands = "",
    .most_operands = 0,
    .summary = "Measure a card's roofs for every precision, and save the run",
    .example = "rafter bench --quick -o h100.json",
    .options = options,
    .run = run_command,
};
