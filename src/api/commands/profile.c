#include "profile/profile.h"

#include <signal.h>
#include <unistd.h>

#include "api/commands/profile_roofs.h"
#include "api/options/roofs.h"
#include "api/options/work.h"
#include "api/outputs/partial_run.h"
#include "api/outputs/profile_output.h"
#include "base/job_rank.h"
#include "base/say.h"
#include "profile/hang.h"
#include "run/command_line.h"

struct request {
    const struct rf_arguments *arguments;
    struct rf_profile profile;
    struct rf_result_files files;
    struct rf_report_options report;
    struct rf_work_options work;
    struct rf_run *given_roofs;
    struct rf_run *first_card_roofs;
    struct rf_run *run;
};

static enum rf_status read_pattern(const struct rf_arguments *arguments, const char *option,
                                   bool is_regex, char out[RF_PATTERN_BYTES], struct rf_error *err)
{
    const char *text = rf_argument(arguments, option);
    if (!text)
        return RF_OK;
    if (rf_argument_nth(arguments, option, 1))
        return RF_FAIL(err, RF_ERR_INPUT, "%s can be given only once", option);
    if (strlen(text) >= RF_PATTERN_BYTES)
        return RF_FAIL(err, RF_ERR_INPUT, "%s is longer than %d bytes", option,
                       RF_PATTERN_BYTES - 1);
    rf_format(out, RF_PATTERN_BYTES, "%s", text);
    regex_t trial;
    if (is_regex) {
        RF_TRY(rf_pattern_compile(text, &trial, err));
        regfree(&trial);
    }
    return RF_OK;
}

static enum rf_status read_settings(const struct rf_arguments *arguments,
                                    struct rf_profile_settings *settings, struct rf_error *err)
{
    settings->budget_s = 30;
    settings->count_ranks[0] = '0';
    if (rf_argument(arguments, "--time-only"))
        settings->mode = RF_MODE_TIME_ONLY;
    if (rf_argument(arguments, "--passive"))
        settings->mode = RF_MODE_PASSIVE;
    settings->replays = rf_argument(arguments, "--replay") != NULL;
    settings->omits_sass = rf_argument(arguments, "--no-sass") != NULL;
    settings->counts_timed_launches = rf_argument(arguments, "--count-timed") != NULL;
    settings->traces_while_counting = rf_argument(arguments, "--no-pause") != NULL;
    if (settings->replays && settings->mode != RF_MODE_COUNTING)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "--replay is a way of counting, and --time-only and --passive count nothing");
    if (settings->replays && settings->omits_sass)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--replay takes every counter at once, so it cannot go with --no-sass");
    RF_TRY(rf_argument_seconds(arguments, "--budget", false, &settings->budget_s, err));
    RF_TRY(read_pattern(arguments, "--kernel", true, settings->kernel_pattern, err));
    RF_TRY(read_pattern(arguments, "--communication", true, settings->communication_pattern, err));
    RF_TRY(read_pattern(arguments, "--nvtx", false, settings->nvtx_pattern, err));
    RF_TRY(read_pattern(arguments, "--count-ranks", false, settings->count_ranks, err));
    if (!rf_rank_list_is_valid(settings->count_ranks))
        return RF_FAIL(err, RF_ERR_INPUT, "--count-ranks takes all, or ranks as in 0,4-7; not '%s'",
                       settings->count_ranks);
    if (settings->mode == RF_MODE_PASSIVE && settings->nvtx_pattern[0])
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--nvtx needs to see the launches, which --passive does not");
    return RF_OK;
}

static enum rf_status read_command(const struct rf_arguments *arguments, struct rf_profile *profile,
                                   struct rf_error *err)
{
    const char **words = calloc(arguments->count + 1, sizeof *words);
    if (!(profile->command = words))
        return RF_FAIL_NO_MEMORY(err);
    for (size_t i = 0; i < arguments->count; i++)
        if (!arguments->given[i].option)
            *words++ = arguments->given[i].value;
    if (!profile->command[0])
        return RF_FAIL(err, RF_ERR_INPUT, "profile needs a command, as in `%s`",
                       rf_profile_command.example);
    const char *rival = getenv("CUDA_INJECTION64_PATH");
    if (rival && *rival)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "CUDA takes one injected tool, and CUDA_INJECTION64_PATH names %s; run rafter "
            "outside that tool, or unset the variable",
            rival);
    return RF_OK;
}

static enum rf_status read_options(struct request *request, struct rf_error *err)
{
    const struct rf_arguments *arguments = request->arguments;
    struct rf_profile *profile = &request->profile;
    profile->duration_s = INFINITY;
    profile->timeout_s = RF_DEFAULT_TIMEOUT_S;
    profile->keeps_arguments = rf_argument(arguments, "--arguments") != NULL;
    RF_TRY(read_command(arguments, profile, err));
    RF_TRY(read_settings(arguments, &profile->settings, err));
    RF_TRY(rf_argument_seconds(arguments, "--delay", true, &profile->delay_s, err));
    RF_TRY(rf_argument_seconds(arguments, "--duration", false, &profile->duration_s, err));
    RF_TRY(rf_argument_seconds(arguments, "--timeout", false, &profile->timeout_s, err));
    RF_TRY(rf_argument_roof(arguments, &request->report, err));
    RF_TRY(rf_result_files_choose(arguments, RF_UNKNOWN, &request->files, err));
    RF_TRY(rf_given_roofs_read(arguments, &request->given_roofs, err));
    RF_TRY(rf_work_options_read(arguments, &request->work, err));
    return rf_injected_library_find(profile->library, err);
}

static enum rf_status make_run(void *user, struct rf_run *run, struct rf_error *err)
{
    struct request *request = user;
    RF_TRY(rf_profile_to_run(&request->profile, run, err));
    RF_TRY(rf_attach_roofs(run, request->given_roofs,
                           rf_argument(request->arguments, "--redact") != NULL,
                           request->first_card_roofs, err));
    return rf_work_options_apply(&request->work, run, err);
}

static enum rf_status profile_command(struct request *request, struct rf_error *err)
{
    const enum rf_launcher launcher = rf_launcher_of(request->profile.command);
    const bool is_in_job =
        launcher != RF_NO_LAUNCHER || rf_rank_has_peers(rf_rank_from_environment());
    request->report.is_one_task = rf_rank_has_peers(rf_rank_from_environment());
    if (!is_in_job && !request->given_roofs && request->report.roof != RF_ROOF_DATASHEET &&
        !rf_argument(request->arguments, "--no-bench"))
        request->first_card_roofs = rf_roofs_of_first_card();
    /* Ranks on other hosts have their own /tmp, but start in this directory. */
    if (launcher == RF_CLUSTER_LAUNCHER && access(".", W_OK) == 0)
        request->profile.shared_folder = ".";

    if (request->profile.settings.replays)
        rf_say("warning: --replay restores memory between passes, which may undo what a peer or "
               "another thread writes meanwhile; do not keep this job's results");

    if (!(request->run = rf_run_new()))
        return RF_FAIL_NO_MEMORY(err);
    struct rf_partial_run partial = {.files = &request->files, .make = make_run, .user = request};
    RF_TRY(rf_profile_start(&request->profile, err));
    while (rf_profile_follow(&request->profile))
        rf_partial_run_save(&partial);
    request->arguments->ending->exit_status = request->profile.child.exit_status;
    RF_TRY(make_run(request, request->run, err));
    RF_TRY(rf_profile_output_write(&request->files, request->run, &request->report, err));
    rf_partial_run_remove(&partial);
    return RF_OK;
}

/* The command's failure comes before ours. */
static enum rf_status run(const struct rf_arguments *arguments, struct rf_error *err)
{
    struct request *request = calloc(1, sizeof *request);
    if (!request)
        return RF_FAIL_NO_MEMORY(err);
    request->arguments = arguments;
    enum rf_status status = read_options(request, err);
    if (status == RF_OK)
        status = profile_command(request, err);
    if (status != RF_OK && request->profile.child.pid > 0)
        rf_say("rafter: %s; the command runs on", err->message);
    rf_run_free(request->run);
    rf_run_free(request->given_roofs);
    rf_run_free(request->first_card_roofs);
    rf_work_options_free(&request->work);

    rf_profile_finish(&request->profile);
    *arguments->ending = (struct rf_ending){request->profile.child.exit_status,
                                            request->profile.child.fatal_signal == SIGINT};
    free((void *)request->profile.command);
    free(request);
    return status;
}

static const struct rf_option options[] = {
    {"--time-only", NULL, "leave the hardware counters alone"},
    {"--passive", NULL, "also leave CUPTI's callbacks to the program"},
    {"--kernel", "REGEX", "only kernels whose demangled names match"},
    {"--nvtx", "NAME", "only kernels launched within this NVTX range; * and ? are wildcards"},
    {"--delay", "SECONDS", "start this long after the command does"},
    {"--duration", "SECONDS", "report after this long, and let the command run on"},
    {"--budget", "SECONDS", "the most that a process may spend on counting (default 30)"},
    {"--timeout", "SECONDS", "kill a process whose counted launch takes longer"},
    {"--replay", NULL, "count graphs too, by running kernels again and restoring memory"},
    {"--no-sass", NULL, "run no rewritten code; vector operations then have only upper bounds"},
    {"--count-timed", NULL, "also count launches that the program times with events"},
    {"--no-pause", NULL, "leave tracing on during a count"},
    {"--count-ranks", "LIST", "the ranks that count, as in 0,4-7 or all (default 0)"},
    {"--communication", "REGEX", "more kernels that wait for other cards, and are never counted"},
    RF_ROOFS_OPTION,
    RF_ROOF_OPTION,
    {"--no-bench", NULL, "do not measure the roofs first, even if none are cached"},
    RF_PRECISION_OPTION,
    RF_WORK_OPTION,
    RF_COUNTS_OPTION,
    RF_ARGUMENTS_OPTION,
    {"--save", "FILE", "where the run goes; %r, %h and %p are rank, host and process"},
    {0},
};

const struct rf_command rf_profile_command = {
    .name = "profile",
    .operands = " -- COMMAND...",
    .most_operands = SIZE_MAX,
    .summary = "Run a program, and put its kernels under the card's roofs",
    .example = "rafter profile -o run.json -- python train.py",
    .options = options,
    .run = run,
    .runs_a_command = true,
};
