#include "import/vendor_tool.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Unlike execvp, never in the working directory, where the report's sender may have put one. */
static bool find_program(const char *name, char out[PATH_MAX])
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        const size_t length = strcspn(rest, ":");
        rf_format(out, PATH_MAX, "%.*s/%s", (int)length, rest, name);
        if (*rest == '/' && access(out, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

bool rf_vendor_tool_exists(const char *name)
{
    char program[PATH_MAX];
    return find_program(name, program);
}

static int start(char *const command[], FILE *report, FILE *output, pid_t *child)
{
    char program[PATH_MAX];
    if (!find_program(command[0], program))
        return ENOENT;
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault)
        return fault;
    const int files[] = {fileno(report), fileno(output), fileno(output)};
    for (int target = 0; !fault && target < (int)RF_COUNT(files); target++)
        fault = posix_spawn_file_actions_adddup2(&actions, files[target], target);

    /* It takes the signals that our caller may be holding back. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (!fault)
        fault = posix_spawn(child, program, &actions, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static struct rf_phrase cause_in(FILE *output, const char *mark)
{
    struct rf_phrase cause = {"it gave no reason"};
    char line[sizeof cause.text];
    bool has_marked_cause = false;
    while (fgets(line, sizeof line, output)) {
        const bool is_marked = strncmp(line, mark, strlen(mark)) == 0;
        const char *text = is_marked ? line + strlen(mark) : line;
        if (*text != '\n' && (is_marked || !has_marked_cause))
            cause = rf_phrase("%.*s", (int)strcspn(text, "\n"), text);
        has_marked_cause |= is_marked;
    }
    return cause;
}

enum rf_status rf_vendor_tool_run(const struct rf_vendor_tool *tool, char *const command[],
                                  FILE *report, FILE *output, struct rf_error *err)
{
    const char *name = command[0];
    pid_t child;
    const int fault = start(command, report, output, &child);
    if (fault == ENOENT)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "is an %s report, and there is no %s on PATH to read it; install %s, or %s",
                       tool->product, name, tool->product, tool->remedy);
    if (fault)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot run %s: %s; %s", name, strerror(fault),
                       tool->remedy);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0)
        if (errno != EINTR)
            return RF_FAIL(err, RF_ERR_SYSTEM, "cannot wait for %s: %s", name, strerror(errno));
    rewind(output);
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == 0)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT, "%s could not read it: %s", name,
                   cause_in(output, tool->error_mark).text);
}
