#include "profile/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"

static void wake_up(int number)
{
    (void)number;
}

/* The command starts with the signal mask and dispositions that we were given, which posix_spawn
 * cannot arrange. Returns an errno. */
static int spawn(pid_t *pid, const char *const *command, char **environment, const sigset_t *mask,
                 const struct sigaction *on_child)
{
    int ends[2]; /* closed by a successful exec */
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    int failure = *pid < 0 ? errno : 0;
    if (*pid == 0) {
        sigaction(SIGCHLD, on_child, NULL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvpe(command[0], (char *const *)command, environment);
        failure = errno;
        _exit(write(ends[1], &failure, sizeof failure) > 0 ? 127 : 126); /* the child's main */
    }
    close(ends[1]);
    if (*pid > 0 && read(ends[0], &failure, sizeof failure) > 0)
        waitpid(*pid, NULL, 0);
    close(ends[0]);
    *pid = failure ? 0 : *pid;
    return failure;
}

/* The first word may be a whole command in quotes, or an assignment that was meant for a shell. */
static enum rf_status cannot_run(const char *program, int failure, struct rf_error *err)
{
    const size_t name_bytes = strcspn(program, "= :");
    return RF_FAIL(err, RF_ERR_INPUT, "cannot run %.*s%s: %s%s", (int)name_bytes + 1, program,
                   program[name_bytes] ? "..." : "", strerror(failure),
                   program[name_bytes] == '=' ? "; put `env` before a variable's value" : "");
}

enum rf_status rf_child_start(struct rf_child *child, const char *const *command,
                              const char *const *settings, struct rf_error *err)
{
    /* Signals wait until there is a child to pass them to. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART},
              &on_child);
    rf_orphans_adopt(&child->orphans);

    char **environment = rf_environment_with(settings);
    const int failure =
        environment ? spawn(&child->pid, command, environment, &before, &on_child) : ENOMEM;
    free(environment);
    if (failure) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        child->exit_status = failure == ENOENT ? 127 : 126;
        return cannot_run(command[0], failure, err);
    }
    signal(SIGPIPE, SIG_IGN); /* a closed pipe may not end us while the child still runs */
    rf_relay_start(&child->relay, child->pid, command, &before);
    return RF_OK;
}

/* Reaps every other child that has ended, and leaves the command. */
static bool is_ready_to_reap(struct rf_child *child, bool waits)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT | (waits ? 0 : WNOHANG)) != 0)
            return errno != EINTR;
        if (ended.si_pid == 0 || ended.si_pid == child->pid)
            return ended.si_pid != 0;
        waitpid(ended.si_pid, NULL, 0);
        if (ended.si_pid == child->relay.witness.pid)
            child->relay.witness.pid = 0;
    }
}

bool rf_child_has_ended(struct rf_child *child, double patience_s)
{
    if (child->pid == 0)
        return true;
    while (!is_ready_to_reap(child, isinf(patience_s))) {
        if (!isinf(patience_s)) {
            poll(NULL, 0, (int)(1e3 * patience_s));
            return false;
        }
    }
    rf_relay_stop(&child->relay);
    int status = 0;
    waitpid(child->pid, &status, 0);
    child->pid = 0;
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->exit_status = child->fatal_signal ? 128 + child->fatal_signal : WEXITSTATUS(status);
    return true;
}
