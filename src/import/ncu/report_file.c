/* Nsight Compute's own report files, which are read through its `ncu`. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input.h"
#include "base/temporary_file.h"
#include "import/readers.h"

static const char remedy[] = "export it elsewhere with `ncu --import REPORT --csv --page raw`";

/* Unlike execvp, never in the working directory, where the report's sender may have put one. */
static bool find_ncu(char out[PATH_MAX])
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        const size_t length = strcspn(rest, ":");
        rf_format(out, PATH_MAX, "%.*s/ncu", (int)length, rest);
        if (*rest == '/' && access(out, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

/* The report goes in as standard input, so it may have come through a pipe, and no name of the
 * user's can pass for an option. */
static int start_ncu(FILE *report, FILE *output, pid_t *child)
{
    static char *const command[] = {"ncu", "--import",      "/dev/stdin", "--csv", "--page",
                                    "raw", "--print-units", "base",       NULL};
    char program[PATH_MAX];
    if (!find_ncu(program))
        return ENOENT;
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault)
        return fault;
    const int files[] = {fileno(report), fileno(output), fileno(output)};
    for (int target = 0; !fault && target < (int)RF_COUNT(files); target++)
        fault = posix_spawn_file_actions_adddup2(&actions, files[target], target);
    if (!fault)
        fault = posix_spawn(child, program, &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static enum rf_status quote_failure(FILE *output, struct rf_error *err)
{
    static const char mark[] = "==ERROR== ";
    char line[256];
    char cause[sizeof line] = "it gave no reason";
    bool has_marked_cause = false;
    while (fgets(line, sizeof line, output)) {
        const bool is_marked = strncmp(line, mark, strlen(mark)) == 0;
        const char *text = is_marked ? line + strlen(mark) : line;
        if (*text != '\n' && (is_marked || !has_marked_cause))
            RF_FORMAT(cause, "%.*s", (int)strcspn(text, "\n"), text);
        has_marked_cause |= is_marked;
    }
    return RF_FAIL(err, RF_ERR_INPUT, "ncu could not read it: %s", cause);
}

static enum rf_status run_ncu(FILE *report, FILE *output, struct rf_error *err)
{
    pid_t child;
    const int fault = start_ncu(report, output, &child);
    if (fault == ENOENT)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is an Nsight Compute report, and there is no ncu on PATH to read it; "
                       "install Nsight Compute, or %s",
                       remedy);
    if (fault)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot run ncu: %s; %s", strerror(fault), remedy);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0)
        if (errno != EINTR)
            return RF_FAIL(err, RF_ERR_SYSTEM, "cannot wait for ncu: %s", strerror(errno));
    rewind(output);
    return WIFEXITED(ending) && WEXITSTATUS(ending) == 0 ? RF_OK : quote_failure(output, err);
}

enum rf_status rf_ncu_report_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                  struct rf_error *err)
{
    RF_AUTO(rf_input_close) FILE *exported = NULL;
    RF_TRY(rf_temporary_file(&exported, err));
    options.decimal = RF_MARK_NONE; /* the user spoke of files that they have seen */
    RF_TRY(run_ncu(stream, exported, err));
    RF_TRY(rf_input_decode(&exported, err));
    RF_TRY(rf_profiler_text_read(exported, options, out, err));
    return *out ? RF_OK : RF_FAIL(err, RF_ERR_INPUT, "ncu found no kernels in it");
}
