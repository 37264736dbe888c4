/* argv becomes a request, and its status an exit status. */
#include <unistd.h>

#include "base/output.h"
#include "base/say.h"
#include "cli/cli.h"

static const int exit_statuses[] = {
    [RF_OK] = 0,      [RF_ERR_CHECK] = 1,       [RF_ERR_INPUT] = 2,         [RF_ERR_SYSTEM] = 2,
    [RF_ERR_GPU] = 3, [RF_ERR_UNAVAILABLE] = 3, [RF_ERR_INTERRUPTED] = 130,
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
    struct sigaction before;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, &before);
    if (before.sa_handler == SIG_IGN)
        sigaction(SIGHUP, &before, NULL); /* under nohup */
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

static void show_message(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static void show_progress(const char *stage, size_t done, size_t total, const char *probe)
{
    if (stage)
        fprintf(stderr, "\r\033[K%s %3zu%%  %s", stage, 100 * done / total, probe);
    else
        fputs("\r\033[K", stderr);
}

/* Takes the option at **words, and its value. */
static enum rf_status take_option(struct rf_request *request, const struct rf_command_info *command,
                                  char ***words, struct rf_error *err)
{
    const char *word = **words;
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    if (!value && rf_valued_option(command, word) && (*words)[1] &&
        strncmp((*words)[1], "--", 2) != 0)
        value = *++*words;
    return rf_request_set(request, rf_phrase("%.*s", (int)strcspn(word, "="), word).text, value,
                          err);
}

static enum rf_status run_command(struct rf_request *request, const struct rf_command_info *command,
                                  char **words, struct rf_program *program, struct rf_error *err)
{
    bool takes_options = true;
    bool wants_help = false;
    for (; *words; words++) {
        const char *word = *words;
        if (!takes_options || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1])) {
            RF_TRY(rf_request_set(request, NULL, word, err));
            takes_options &= !command->runs_a_command;
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            wants_help = true;
        } else {
            RF_TRY(take_option(request, command, &words, err));
        }
    }
    if (wants_help)
        return rf_output_write(NULL, rf_help_write, command->summary ? command : NULL, err);
    if (strcmp(command->name, "bench") == 0) /* the others have nothing to save */
        catch_interruptions();
    return rf_request_run(request, program, err);
}

static enum rf_status dispatch(char **words, struct rf_program *program, struct rf_error *err)
{
    static const char *const helps[] = {"--help", "-h", "help"};
    if (!*words)
        return RF_FAIL(err, RF_ERR_INPUT, "no command given; `rafter --help` lists them");
    if (strcmp(*words, "--version") == 0)
        return rf_output_write(NULL, rf_version_write, NULL, err);
    if (strcmp(*words, "--man") == 0)
        return rf_output_write(NULL, rf_manual_write, NULL, err);
    if (strcmp(*words, "--complete") == 0)
        return rf_output_write(NULL, rf_completions_write, words + 1, err);
    /* One that is not listed is a mistake, or one of profile's helpers. */
    const struct rf_command_info unlisted = {.name = *words, .runs_a_command = true};
    const struct rf_command_info *command = rf_command_typed(&words);
    if (!(command && command->operands) && *words &&
        rf_name_index(helps, RF_COUNT(helps), *words) >= 0)
        return rf_output_write(NULL, rf_help_write, command, err);

    struct rf_request *request;
    RF_TRY(rf_request_new(command ? command->name : *words++, &request, err));
    const enum rf_status status =
        run_command(request, command ? command : &unlisted, words, program, err);
    rf_request_free(request);
    return status;
}

int main(int argc, char **argv)
{
    survive_file_size_limit();
    struct rf_error err = {0};
    struct rf_program program = {.say = show_message,
                                 .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                                 .interrupted = &interrupted,
                                 .is_rafter = true};
    const enum rf_status status = dispatch(argv + (argc > 0), &program, &err);
    if (status != RF_OK)
        rf_say("rafter: %s", err.message);
    /* A shell stops its script only if its child dies of SIGINT. */
    if (program.fatal_signal == SIGINT && signal(SIGINT, SIG_DFL) != SIG_ERR)
        raise(SIGINT);
    return program.exit_status ? program.exit_status : exit_statuses[status];
}
