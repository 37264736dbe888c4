/* Has a kernel counted in a process of its own, before this one makes any profiler call. */
#include "inject/card_counters.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/hash_table.h"
#include "inject/quiet_card.h"

static const double patience_s = 30;

/* The child has the job's environment, less rafter's, with the job's copy of CUPTI first.
 * Returns an errno. */
static int spawn(uint32_t device, int output, pid_t *child)
{
    const char *file = rf_host.cupti_file;
    const char *slash = strrchr(file, '/');
    const char *others = getenv("RAFTER_CUDA_LIBS");
    char libraries[2 * PATH_MAX];
    RF_FORMAT(libraries, "RAFTER_CUDA_LIBS=%.*s:%s", slash ? (int)(slash - file) : 0, file,
              others ? others : "");
    char **environment = rf_environment_with(
        (const char *const[]){"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH", libraries, NULL});
    struct rf_phrase number = rf_phrase("%u", device);
    char *const command[] = {rf_host.settings.program, RF_TRIAL_OPTION, number.text, NULL};
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure =
        environment ? posix_spawn(child, command[0], &streams, NULL, command, environment) : ENOMEM;
    posix_spawn_file_actions_destroy(&streams);
    free(environment);
    return failure;
}

/* Keeps the last answer, each of which comes in one write. False if the child is still running. */
static bool listen_to(int answers, struct rf_trial *trial)
{
    _Static_assert(sizeof *trial <= PIPE_BUF, "a write to a pipe may be split");
    for (const double deadline_s = rf_now_s() + patience_s; rf_now_s() < deadline_s;) {
        struct rf_trial answer;
        if (poll(&(struct pollfd){answers, POLLIN, 0}, 1, 100) <= 0)
            continue;
        const ssize_t bytes = read(answers, &answer, sizeof answer);
        if (bytes == 0)
            return true;
        if (bytes == sizeof answer)
            *trial = answer;
    }
    return false;
}

/* The program may reap the child itself, so its exit status is not relied on. */
static struct rf_trial run(uint32_t device)
{
    struct rf_trial trial = {0};
    int ends[2] = {-1, -1};
    pid_t child = 0;
    const int failure = pipe2(ends, O_CLOEXEC) == 0 ? spawn(device, ends[1], &child) : errno;
    close(ends[1]);
    if (failure) {
        rf_error_set(&trial.failure, "cannot run %s to try the counters: %s",
                     rf_host.settings.program, strerror(failure));
    } else {
        rf_error_set(&trial.failure, "a trial of the counters, in a process of its own, crashed or "
                                     "hung; `rafter doctor` may tell why");
        if (!listen_to(ends[0], &trial) && waitpid(child, NULL, WNOHANG) == 0)
            kill(child, SIGKILL);
        /* One that is stuck in the driver may never end. */
        for (int tries = 0; tries < 5000 && waitpid(child, NULL, WNOHANG) == 0; tries++)
            usleep(1000);
    }
    close(ends[0]);
    return trial;
}

static bool recall(const char *path, struct rf_trial *trial)
{
    FILE *file = fopen(path, "re");
    const bool is_whole = file && fread(trial, sizeof *trial, 1, file) == 1;
    if (file)
        fclose(file);
    return is_whole;
}

static void remember(const char *path, const struct rf_trial *trial)
{
    FILE *file = rf_fits_file_limit(sizeof *trial) ? fopen(path, "we") : NULL;
    if (file) {
        fwrite(trial, sizeof *trial, 1, file);
        fclose(file);
    }
}

struct rf_trial rf_trial_in_child(uint32_t device)
{
    char host[64] = "";
    char path[PATH_MAX];
    gethostname(host, sizeof host - 1);
    RF_FORMAT(path, "%s/%s-%08x.trial", rf_host.folder, host,
              rf_hash_bytes(rf_host.cupti_file, strlen(rf_host.cupti_file)));
    struct rf_trial trial;
    if (recall(path, &trial))
        return trial;
    rf_gate_lock_host(patience_s);
    if (!recall(path, &trial)) {
        trial = run(device);
        if (trial.has_counted || trial.was_refused)
            remember(path, &trial);
    }
    rf_gate_unlock_host();
    return trial;
}
