#include "profile/signal_relay.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool tell(unsigned char byte)
{
    return send(STDIN_FILENO, &byte, 1, MSG_NOSIGNAL) == 1;
}

void rf_signal_witness_serve(pid_t command_pid)
{
    const int period_ms = 50;
    sigset_t all;
    sigfillset(&all);
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0},
                               {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0}};
    for (bool is_wanted = sources[1].fd >= 0; is_wanted;) {
        poll(sources, RF_COUNT(sources), period_ms);
        /* Once the command has left our group, as `timeout` does, the group's signals miss it. */
        if (getpgid(command_pid) != getpgrp())
            setpgid(0, 0);
        for (struct signalfd_siginfo info; read(sources[1].fd, &info, sizeof info) > 0;)
            tell((unsigned char)info.ssi_signo);
        if (sources[0].revents)
            is_wanted =
                read(STDIN_FILENO, &(char){0}, 1) == 1 && tell(RF_SIGNAL_WITNESS_IS_UP_TO_DATE);
    }
}

/* `pkill rafter` and `pidof rafter` miss the command, so they must miss the witness, and
 * `pkill -f train.py` must hit both. Run through the dynamic loader, it has neither rafter's name
 * nor its executable, and the command's words are its arguments. Returns if that fails. */
static void run_under_another_name(pid_t command_pid, const char *const *command)
{
    size_t count = 0;
    while (command[count])
        count++;
    const struct rf_phrase program =
        rf_phrase("/proc/self/fd/%d", open("/proc/self/exe", O_RDONLY));
    const struct rf_phrase pid = rf_phrase("%ld", (long)command_pid);
    const char *const own[] = {"signal-witness", program.text, RF_SIGNAL_WITNESS_OPTION, pid.text};
    const char **words = calloc(RF_COUNT(own) + count + 1, sizeof *words);
    Dl_info loader;
    if (words && dladdr((void *)getauxval(AT_BASE), &loader)) { // NOLINT(performance-no-int-to-ptr)
        memcpy(words, own, sizeof own);
        memcpy(words + RF_COUNT(own), command, count * sizeof *words);
        execv(loader.dli_fname, (char *const *)words);
    }
    free(words);
}

struct rf_signal_witness rf_signal_witness_start(pid_t command_pid, const char *const *command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct rf_signal_witness){0, -1};
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        dup2(ends[1], STDIN_FILENO);
        run_under_another_name(command_pid, command);
        rf_signal_witness_serve(command_pid);
        _exit(0); /* this is the witness's main */
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return pid > 0 ? (struct rf_signal_witness){pid, ends[0]} : (struct rf_signal_witness){0, -1};
}

void rf_signal_witness_stop(struct rf_signal_witness *witness)
{
    if (witness->socket >= 0)
        close(witness->socket);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
    *witness = (struct rf_signal_witness){0, -1};
}
