#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "api/command.h"
#include "api/version.h"
#include "base/nearest.h"
#include "base/output.h"
#include "base/say.h"
#include "cli/complete.h"
#include "cli/manual.h"
#include "profile/signal_witness.h"
#if __has_include("gpu/counting_trial.h") /* a build with CUDA */
#include "gpu/counting_trial.h"
#endif

static const struct rf_command *const commands[] = {&rf_bench_command,  &rf_profile_command,
                                                    &rf_report_command, &rf_diff_command,
                                                    &rf_claims_command, &rf_model_command,
                                                    &rf_fleet_command,  &rf_devices_command,
                                                    &rf_doctor_command, NULL};

static const int exit_statuses[] = {
    [RF_OK] = 0,      [RF_ERR_CHECK] = 1,       [RF_ERR_INPUT] = 2,         [RF_ERR_SYSTEM] = 2,
    [RF_ERR_GPU] = 3, [RF_ERR_UNAVAILABLE] = 3, [RF_ERR_INTERRUPTED] = 130,
};

/* The subject is a command, or NULL for the overview. */
static enum rf_status write_help(FILE *out, const void *subject, struct rf_error *err)
{
    (void)err;
    if (subject) {
        rf_command_help(subject, out);
        return RF_OK;
    }
    fputs("usage: rafter COMMAND [OPTION]...\n\nA roofline profiler for NVIDIA GPUs.\n\n", out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    if (!rf_cuda_version[0])
        fputs("\nThis rafter was built without CUDA, so it cannot run bench or profile.\n", out);
    fputs("\n`rafter COMMAND --help` lists a command's options, with an example.\n"
          "`rafter --version` gives the version, and `rafter --man | man -l -` the manual.\n",
          out);
    return RF_OK;
}

static enum rf_status run_command(const struct rf_command *command, int argc, char **argv,
                                  struct rf_ending *ending, struct rf_error *err)
{
    struct rf_arguments arguments;
    enum rf_status status = rf_arguments_parse(command, argc, argv, &arguments, err);
    arguments.ending = ending;
    if (status == RF_OK)
        status = rf_argument(&arguments, "--help") ? rf_output_write(NULL, write_help, command, err)
                                                   : command->run(&arguments, err);
    free(arguments.given);
    return status;
}

static bool asks_for_help(const char *word)
{
    static const char *const spellings[] = {"--help", "-h", "help"};
    return rf_name_index(spellings, RF_COUNT(spellings), word) >= 0;
}

static enum rf_status run_kind(const struct rf_command *command, int argc, char **argv,
                               struct rf_ending *ending, struct rf_error *err)
{
    if (argc > 0 && asks_for_help(argv[0]))
        return rf_output_write(NULL, write_help, command, err);
    char names[128] = "";
    for (const struct rf_command *const *kind = command->kinds; *kind; kind++) {
        const char *name = rf_kind_name(*kind);
        if (argc > 0 && strcmp(argv[0], name) == 0)
            return run_command(*kind, argc - 1, argv + 1, ending, err);
        rf_append(names, sizeof names, ", ", name);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "%s must be followed by one of %s, as in `%s`", command->name,
                   names, command->example);
}

static enum rf_status dispatch(int argc, char **argv, struct rf_ending *ending,
                               struct rf_error *err)
{
    if (argc < 2)
        return RF_FAIL(err, RF_ERR_INPUT, "no command given; `rafter --help` lists them");
    if (asks_for_help(argv[1]))
        return rf_output_write(NULL, write_help, NULL, err);
    if (strcmp(argv[1], "--version") == 0)
        return rf_output_write(NULL, rf_version_write, NULL, err);
    if (strcmp(argv[1], "--man") == 0)
        return rf_output_write(NULL, rf_manual_write, commands, err);
#ifdef RF_TRIAL_OPTION
    if (argc == 3 && strcmp(argv[1], RF_TRIAL_OPTION) == 0)
        return rf_trial_run(argv[2], err);
#endif
    if (argc > 2 && strcmp(argv[1], RF_SIGNAL_WITNESS_OPTION) == 0) {
        rf_signal_witness_serve((pid_t)strtol(argv[2], NULL, 10));
        return RF_OK;
    }
    if (strcmp(argv[1], "--complete") == 0) {
        const struct rf_typed_line line = {commands, argv + 2, argc - 2};
        return rf_output_write(NULL, rf_completions_write, &line, err);
    }

    struct rf_nearest nearest = {.wanted = argv[1]};
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(argv[1], commands[i]->name) == 0)
            return (commands[i]->kinds ? run_kind : run_command)(commands[i], argc - 2, argv + 2,
                                                                 ending, err);
        rf_nearest_offer(&nearest, commands[i]->name);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "unknown command '%s'%s%s; `rafter --help` lists them all",
                   argv[1], nearest.names[0] ? "; nearest: " : "", nearest.names);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* A write past `ulimit -f` then fails as on a full disk. Unlike an ignored signal, a caught one is
 * not handed down to the programs that we start. */
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    survive_file_size_limit();
    struct rf_error err = {0};
    struct rf_ending ending = {0};
    const enum rf_status status = dispatch(argc, argv, &ending, &err);
    if (status != RF_OK)
        rf_say("rafter: %s", err.message);
    if (ending.was_interrupted && signal(SIGINT, SIG_DFL) != SIG_ERR)
        raise(SIGINT);
    return ending.exit_status ? ending.exit_status : exit_statuses[status];
}
