#include "bench/worker.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/probe.h"

enum { MOST_HANGS = 2 };

static void run_jobs(int socket, const struct rf_worker *worker, struct rf_reply *reply)
{
    struct rf_gpu *gpu = NULL;
    reply->status = rf_gpu_open(worker->device, &gpu, &reply->err);
    if (gpu && worker->starts_cupti_first)
        reply->status = rf_gpu_start_counting(gpu, &reply->err);
    if (gpu)
        reply->result.card = *rf_gpu_card(gpu);
    const struct rf_patience endless = {.seconds = INFINITY};
    struct rf_pulse pulse = {.socket = socket};
    struct rf_job job;
    while (rf_channel_send(socket, reply, sizeof *reply) && gpu &&
           rf_channel_receive(socket, &job, sizeof job, endless) == RF_ARRIVED)
        rf_probe_execute(gpu, &job, &pulse, reply);
    rf_gpu_close(gpu);
}

/* The worker's whole life. It names the card before it opens it, so that a card which cannot be
 * opened still has a name, and so that its own context is not counted among the others. */
static void serve(int socket, const struct rf_worker *worker)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* whatever a library prints is not a result */
    unsetenv("CUDA_LAUNCH_BLOCKING");   /* it would put the host's time between all launches */

    struct rf_reply reply = {0};
    reply.status = worker->errand == RF_COUNTS_CARDS
                       ? rf_card_count(&reply.card_count, &reply.err)
                       : rf_card_identify(worker->device, &reply.result.card, &reply.err);
    if (rf_channel_send(socket, &reply, sizeof reply) && reply.status == RF_OK &&
        worker->errand == RF_RUNS_JOBS)
        run_jobs(socket, worker, &reply);
}

/* Gives up in time, because a process stuck in the driver cannot even be killed. */
static bool reap(pid_t pid, double patience_s, int *wait_status)
{
    const double deadline_s = rf_now_s() + patience_s;
    while (waitpid(pid, wait_status, WNOHANG) == 0) {
        if (rf_now_s() > deadline_s)
            return false;
        poll(NULL, 0, 2);
    }
    return true;
}

static int end_process(struct rf_worker *worker, double patience_s)
{
    int wait_status = 0;
    shutdown(worker->socket, SHUT_RDWR); /* workers that were forked later hold it open */
    close(worker->socket);
    if (!reap(worker->pid, patience_s, &wait_status)) {
        kill(worker->pid, SIGKILL);
        reap(worker->pid, 2, &wait_status);
    }
    worker->pid = 0;
    return wait_status;
}

void rf_worker_stop(struct rf_worker *worker)
{
    if (worker->pid > 0)
        end_process(worker, 3);
}

/* Makes up a failed reply when none comes. */
static enum rf_status await_reply(struct rf_worker *worker, double timeout_s,
                                  struct rf_reply *reply, struct rf_error *err)
{
    const struct rf_patience patience = {worker->asked_s, timeout_s, worker->interrupted};
    const enum rf_arrival arrival =
        rf_channel_receive(worker->socket, reply, sizeof *reply, patience);
    if (arrival == RF_ARRIVED)
        return RF_OK;
    const int wait_status = end_process(worker, arrival == RF_HUNG_UP ? 2 : 0);
    if (arrival == RF_INTERRUPTED)
        return RF_FAIL_AS(err, RF_ERR_INTERRUPTED, RF_FAILURE_INTERRUPTED, "interrupted");

    *reply = (struct rf_reply){.status = RF_ERR_GPU};
    worker->hangs += arrival == RF_TIMED_OUT;
    if (arrival == RF_TIMED_OUT)
        reply->status = RF_FAIL_AS(
            &reply->err, RF_ERR_GPU, RF_FAILURE_HANG,
            "the card gave no answer in %.3g s; look for Xid lines in `dmesg`, or raise --timeout",
            timeout_s);
    else
        rf_error_set(&reply->err, "the GPU worker process died (%s); run `rafter doctor`",
                     WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "it exited");
    return RF_OK;
}

enum rf_status rf_worker_spawn(struct rf_worker *worker, struct rf_error *err)
{
    struct rf_device *device = &worker->identity.device;
    *device = rf_device_unknown();
    device->index = worker->device;
    gethostname(device->host, sizeof device->host - 1);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot make a socket for the GPU worker: %s",
                       strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* a launcher may have left it ignored, and then there is no status */
    fflush(NULL);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        serve(ends[1], worker);
        _exit(0); /* this is the worker's main */
    }
    const int fork_errno = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot start the GPU worker: %s", strerror(fork_errno));
    }
    worker->pid = pid;
    worker->socket = ends[0];
    worker->asked_s = rf_now_s();
    return RF_OK;
}

enum rf_status rf_worker_greet(struct rf_worker *worker, struct rf_error *err)
{
    struct rf_reply reply;
    RF_TRY(await_reply(worker, worker->timeout_s, &reply, err));
    worker->card_count = reply.card_count;
    if (reply.result.card.device.uuid[0])
        worker->identity = reply.result.card;
    if (reply.status == RF_OK && worker->errand == RF_RUNS_JOBS)
        RF_TRY(await_reply(worker, worker->timeout_s, &reply, err));
    if (reply.status != RF_OK) {
        rf_worker_stop(worker);
        *err = reply.err;
        return reply.status;
    }
    worker->card = reply.result.card;
    return RF_OK;
}

enum rf_status rf_worker_start(struct rf_worker *worker, struct rf_error *err)
{
    RF_TRY(rf_worker_spawn(worker, err));
    return rf_worker_greet(worker, err);
}

enum rf_status rf_worker_check(const struct rf_worker *worker, struct rf_error *err)
{
    if (worker->hangs >= MOST_HANGS)
        return RF_FAIL_AS(err, RF_ERR_GPU, RF_FAILURE_HANG,
                          "the card hung %d times; look for Xid lines in `dmesg`", worker->hangs);
    return RF_OK;
}

enum rf_status rf_worker_send(struct rf_worker *worker, const struct rf_job *job,
                              struct rf_error *err)
{
    RF_TRY(rf_worker_check(worker, err));
    if (worker->pid == 0)
        RF_TRY(rf_worker_start(worker, err));
    rf_channel_send(worker->socket, job, sizeof *job); /* a dead worker shows as no reply */
    worker->asked_s = rf_now_s();
    return RF_OK;
}

static enum rf_status await_job(struct rf_worker *worker, const struct rf_job *job,
                                struct rf_reply *reply, struct rf_error *err)
{
    /* A job makes some sixty launches, and a counted one can be far slower than a timed one. */
    const double launches_allowed = 500;
    const double planned_s =
        launches_allowed * job->expected_launch_s + job->cooling_s + job->bursts * job->rest_s;
    RF_TRY(await_reply(worker, worker->timeout_s + planned_s, reply, err));
    if (reply->result.card.device.uuid[0])
        worker->card = reply->result.card;
    if (!reply->is_card_usable)
        rf_worker_stop(worker);
    return RF_OK;
}

/* Vector counts come from instrumenting the kernel. It is not documented whether CUPTI can do that
 * to code loaded before it started, so if they fail, a worker that starts it first has a try. */
enum rf_status rf_worker_receive(struct rf_worker *worker, const struct rf_job *job,
                                 struct rf_reply *reply, struct rf_error *err)
{
    RF_TRY(await_job(worker, job, reply, err));
    const bool missed_vector_work = job->stage == RF_STAGE_COUNT && reply->status == RF_OK &&
                                    rf_work_vector_ops(&reply->result.known) > 0 &&
                                    rf_work_paths(&reply->result.counted) == 0;
    if (!missed_vector_work || worker->starts_cupti_first)
        return RF_OK;
    worker->starts_cupti_first = true;
    rf_worker_stop(worker);
    RF_TRY(rf_worker_send(worker, job, err));
    return await_job(worker, job, reply, err);
}

enum rf_status rf_worker_run(struct rf_worker *worker, const struct rf_job *job,
                             struct rf_reply *reply, struct rf_error *err)
{
    RF_TRY(rf_worker_send(worker, job, err));
    return rf_worker_receive(worker, job, reply, err);
}
