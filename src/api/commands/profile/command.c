#include <float.h>
#include <unistd.h>

#include "api/commands/profile/profiling.h"
#include "api/options/shared.h"
#include "api/outputs/file_names.h"
#include "base/job_rank.h"
#include "base/say.h"
#include "run/command_line.h"

static enum rf_status check_pattern(const char *text, struct rf_error *err)
{
    regex_t trial;
    RF_TRY(rf_pattern_compile(text, &trial, err));
    regfree(&trial);
    return RF_OK;
}

static enum rf_status check_settings(const struct rf_profile_settings *settings,
                                     struct rf_error *err)
{
    const char *rival = getenv("CUDA_INJECTION64_PATH");
    if (rival && *rival)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "CUDA takes one injected tool, and CUDA_INJECTION64_PATH names %s; run rafter "
            "outside that tool, or unset the variable",
            rival);
    if (settings->replays && settings->mode != RF_MODE_COUNTING)
        return RF_FAIL(
            err, RF_ERR_INPUT,
            "--replay is a way of counting, and --time-only and --passive count nothing");
    if (settings->replays && settings->omits_sass)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--replay takes every counter at once, so it cannot go with --no-sass");
    RF_TRY(check_pattern(settings->kernel_pattern, err));
    RF_TRY(check_pattern(settings->communication_pattern, err));
    if (!rf_rank_list_is_valid(settings->count_ranks))
        return RF_FAIL(err, RF_ERR_INPUT, "--count-ranks takes all, or ranks as in 0,4-7; not '%s'",
                       settings->count_ranks);
    if (settings->mode == RF_MODE_PASSIVE && settings->nvtx_pattern[0])
        return RF_FAIL(err, RF_ERR_INPUT,
                       "--nvtx needs to see the launches, which --passive does not");
    return RF_OK;
}

static enum rf_status prepare(struct rf_request *request, struct rf_error *err)
{
    struct rf_profiling *own = request->own;
    struct rf_profile *profile = &own->profile;
    if (!request->program->is_rafter)
        return RF_FAIL(err, RF_ERR_INPUT, "only the rafter program can profile; start that for it");
    profile->command = request->operands.items;
    profile->duration_s = rf_known_or(profile->duration_s, INFINITY);
    profile->timeout_s = rf_known_or(profile->timeout_s, RF_DEFAULT_TIMEOUT_S);
    profile->keeps_arguments = request->keeps_arguments;
    if (own->is_passive || own->is_time_only)
        profile->settings.mode = own->is_passive ? RF_MODE_PASSIVE : RF_MODE_TIME_ONLY;
    RF_TRY(check_settings(&profile->settings, err));
    RF_TRY(rf_outputs_choose(request, RF_UNKNOWN, err));
    RF_TRY(rf_references_read(request, err));
    request->report.roofs = NULL; /* the run takes them as its own */
    return rf_injected_library_find(profile->library, err);
}

static enum rf_status profile_command(struct rf_request *request, struct rf_error *err)
{
    struct rf_profiling *own = request->own;
    RF_TRY(prepare(request, err));
    const enum rf_launcher launcher = rf_launcher_of(own->profile.command);
    request->report.is_one_task = rf_rank_has_peers(rf_rank_from_environment());
    const bool is_in_job = launcher != RF_NO_LAUNCHER || request->report.is_one_task;
    if (!is_in_job && !request->references.roofs && request->report.roof != RF_ROOF_DATASHEET &&
        !own->skips_bench)
        own->first_card_roofs = rf_roofs_of_first_card();
    /* Ranks on other hosts have their own /tmp, but start in this directory. */
    if (launcher == RF_CLUSTER_LAUNCHER && access(".", W_OK) == 0)
        own->profile.shared_folder = ".";

    if (own->profile.settings.replays)
        rf_say("warning: --replay restores memory between passes, which may undo what a peer or "
               "another thread writes meanwhile; do not keep this job's results");

    RF_AUTO(rf_run_release) struct rf_run *run = rf_run_new();
    RF_NEED_MEMORY(run, err);
    RF_TRY(rf_profile_start(&own->profile, err));
    while (rf_profile_follow(&own->profile))
        rf_partial_run_save(request);
    request->program->exit_status = own->profile.child.exit_status;
    RF_TRY(rf_profiling_make_run(request, run, err));
    RF_TRY(rf_profile_output_write(request, run, err));
    if (own->partial_path[0])
        unlink(own->partial_path);
    return RF_OK;
}

/* The command's failure comes before ours. */
static enum rf_status run(struct rf_request *request, struct rf_error *err)
{
    struct rf_profiling *own = request->own;
    const enum rf_status status = profile_command(request, err);
    if (status != RF_OK && own->profile.child.pid > 0)
        rf_say("rafter: %s; the command runs on", err->message);
    rf_run_free(own->first_card_roofs);

    rf_profile_finish(&own->profile);
    request->program->exit_status = own->profile.child.exit_status;
    request->program->fatal_signal = own->profile.child.fatal_signal;
    return status;
}

static const struct rf_interval spans = {DBL_MIN, 1e9,
                                         .refusal = " must be a positive number of seconds,"};

#define RF_OPTIONS struct rf_profiling
#define SETTING(member) RF_OWN(profile.settings.member)
static const struct rf_option options[] = {
    {{"--time-only", NULL, "leave the hardware counters alone"}, RF_OWN(is_time_only)},
    {{"--passive", NULL, "also leave CUPTI's callbacks to the program"}, RF_OWN(is_passive)},
    {{"--kernel", "REGEX", "only kernels whose demangled names match"}, SETTING(kernel_pattern)},
    {{"--nvtx", "NAME", "only kernels launched within this NVTX range; * and ? are wildcards"},
     SETTING(nvtx_pattern)},
    {{"--delay", "SECONDS", "start this long after the command does"},
     RF_NUMBER_OR(profile.delay_s, rf_seconds, "0")},
    {{"--duration", "SECONDS", "report after this long, and let the command run on"},
     RF_NUMBER(profile.duration_s, spans)},
    {{"--budget", "SECONDS", "the most that a process may spend on counting (default 30)"},
     RF_NUMBER_OR(profile.settings.budget_s, spans, "30")},
    {{"--timeout", "SECONDS", "kill a process whose counted launch takes longer"},
     RF_NUMBER(profile.timeout_s, spans)},
    {{"--replay", NULL, "count graphs too, by running kernels again and restoring memory"},
     SETTING(replays)},
    {{"--no-sass", NULL, "run no rewritten code; vector operations then have only upper bounds"},
     SETTING(omits_sass)},
    {{"--count-timed", NULL, "also count launches that the program times with events"},
     SETTING(counts_timed_launches)},
    {{"--no-pause", NULL, "leave tracing on during a count"}, SETTING(traces_while_counting)},
    {{"--count-ranks", "LIST", "the ranks that count, as in 0,4-7 or all (default 0)"},
     SETTING(count_ranks),
     .otherwise = "0"},
    {{"--communication", "REGEX", "more kernels that wait for other cards, and are never counted"},
     SETTING(communication_pattern)},
    RF_ROOFS_OPTIONS,
    {{"--no-bench", NULL, "do not measure the roofs first, even if none are cached"},
     RF_OWN(skips_bench)},
    RF_PRECISION_OPTION,
    RF_WORK_OPTIONS,
    RF_ARGUMENTS_OPTION,
    RF_SAVE_OPTION("where the run goes; %r, %h and %p are rank, host and process"),
    RF_END_OF_OPTIONS,
};

#define EXAMPLE "rafter profile -o run.json -- python train.py"
const struct rf_command rf_profile_command = {
    .about = {"profile", "-- COMMAND...",
              "Run a program, and put its kernels under the card's roofs", EXAMPLE,
              .uses_a_card = true, .runs_a_command = true},
    .most_operands = SIZE_MAX,
    .fewest_operands = 1,
    .needs = "a command, as in `" EXAMPLE "`",
    .options = {options},
    .own_bytes = sizeof(struct rf_profiling),
    .run = run,
};
