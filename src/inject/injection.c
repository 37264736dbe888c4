/* The entry point that CUDA calls as it starts, and the thread that keeps the window. */
#include <link.h>
#include <signal.h>
#include <unistd.h>

#include "base/job_rank.h"
#include "inject/cards.h"
#include "inject/count_launch.h"
#include "inject/hooks.h"
#include "inject/quiet_card.h"

static const double flush_period_s = 0.1;

static struct {
    pid_t pid;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t exit_began;
    bool is_exiting;
} keeper = {.lock = PTHREAD_MUTEX_INITIALIZER, .exit_began = PTHREAD_COND_INITIALIZER};

static void say_hello(struct rf_rank rank)
{
    struct rf_hello_entry hello = {.pid = getpid(),
                                   .rank = rank.rank,
                                   .ranks = rank.ranks,
                                   .replays = rf_host.settings.replays};
    gethostname(hello.host, sizeof hello.host - 1);
    char command[512] = "";
    FILE *file = fopen("/proc/self/cmdline", "re");
    const size_t length = file ? fread(command, 1, sizeof command - 1, file) : 0;
    if (file)
        fclose(file);
    for (size_t i = 0; i + 1 < length; i++)
        if (command[i] == '\0')
            command[i] = ' ';
    rf_journal_add(RF_ENTRY_HELLO, &hello, command);
}

static int count_cupti_copy(struct dl_phdr_info *library, size_t bytes, void *copies)
{
    (void)bytes;
    const char *slash = strrchr(library->dlpi_name, '/');
    *(int *)copies += slash && strncmp(slash + 1, "libcupti.so", 11) == 0;
    return 0;
}

static void report_rival_cupti(void)
{
    int copies = 0;
    dl_iterate_phdr(count_cupti_copy, &copies);
    if (copies > 1 && rf_trace_awaits_records())
        rf_host_report_loss("the program loaded a second copy of CUPTI; name that copy's folder in "
                            "RAFTER_CUDA_LIBS, so that rafter shares it");
}

/* Returns whether the program is exiting. */
static bool sleep_until(double unix_s)
{
    const double left_s = unix_s - rf_unix_s();
    const struct timespec deadline =
        rf_deadline_in(left_s < flush_period_s ? left_s : flush_period_s);
    RF_LOCK_TO_END(&keeper.lock);
    if (!keeper.is_exiting)
        pthread_cond_timedwait(&keeper.exit_began, &keeper.lock, &deadline);
    return keeper.is_exiting;
}

/* Lets the launches that were made in time finish. */
static void close_window(void)
{
    const double deadline_s = rf_now_s() + 1;
    rf_trace_close_window();
    while (rf_trace_flush() && rf_trace_awaits_records() && !rf_host_has_yielded() &&
           rf_now_s() < deadline_s)
        usleep(10000);
}

static void finish(bool is_exiting)
{
    pthread_mutex_lock(&rf_yield_lock);
    const bool was_open = rf_host.phase == RF_OPEN;
    rf_count_close();
    rf_host.phase = RF_CLOSED;
    if (was_open && !is_exiting)
        close_window();
    if (!rf_host.has_cupti_failed && !rf_hooks_detach())
        rf_host_report_loss("the program shut CUPTI down, as torch.profiler does with "
                            "TEARDOWN_CUPTI=1; nothing after that was seen");
    if (rf_trace_finish() && !is_exiting)
        rf_trace_pause();
    pthread_mutex_unlock(&rf_yield_lock);
    report_rival_cupti();
    if (was_open)
        rf_cards_update(true);
    rf_journal_add(RF_ENTRY_END, NULL, NULL);
    rf_journal_flush();
}

static void *keep_window(void *unused)
{
    const struct rf_profile_settings *settings = &rf_host.settings;
    rf_is_inside = true;
    bool is_exiting = false;
    while (!is_exiting && rf_unix_s() < settings->closes_unix_s && rf_trace_flush()) {
        if (rf_host.phase == RF_WAITING && rf_unix_s() >= settings->opens_unix_s) {
            rf_trace_open_window(true);
            rf_host.phase = RF_OPEN;
        }
        const bool is_open = rf_host.phase == RF_OPEN;
        if (is_open)
            rf_cards_update(false);
        is_exiting = sleep_until(is_open ? settings->closes_unix_s : settings->opens_unix_s);
    }
    finish(is_exiting);
    return unused;
}

/* The keeper does the work, since this thread may have called exit while holding any lock. */
static void on_exit_of_program(void)
{
    if (getpid() != keeper.pid)
        return;
    pthread_mutex_lock(&keeper.lock);
    keeper.is_exiting = true;
    pthread_cond_signal(&keeper.exit_began);
    pthread_mutex_unlock(&keeper.lock);
    const struct timespec deadline = rf_deadline_in(10);
    pthread_timedjoin_np(keeper.thread, NULL, &deadline);
}

/* CUDA does not work in a forked child, and our locks there may be held for ever. */
static void on_fork_in_child(void)
{
    rf_host.phase = RF_CLOSED;
    rf_host.is_forked = true;
}

/* With every signal blocked, so that the program's own threads go on receiving them. */
static enum rf_status start_keeper(struct rf_error *err)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&keeper.thread, NULL, keep_window, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    keeper.pid = getpid();
    atexit(on_exit_of_program);
    return RF_OK;
}

static enum rf_status start_tracing(struct rf_error *err)
{
    RF_TRY(rf_trace_start(err));
    if (rf_unix_s() >= rf_host.settings.opens_unix_s) {
        rf_trace_open_window(false);
        rf_host.phase = RF_OPEN;
    }
    const enum rf_status status = start_keeper(err);
    if (status != RF_OK)
        rf_trace_pause();
    return status;
}

static enum rf_status attach(struct rf_error *err)
{
    RF_TRY(rf_host_bind(err));
    if (rf_host.cupti_may_deadlock && !rf_host.settings.traces_while_counting)
        rf_count_give_up("the first CUPTI 13.0 can deadlock when tracing is paused; run `pip "
                         "install 'nvidia-cuda-cupti>=13.0.85'`");
    if (rf_yield_prepare(err) != RF_OK) {
        rf_error_prefix(err, "rafter could not have stepped aside for a profiler in the program, "
                             "so it left CUPTI's callbacks free");
        rf_count_give_up(err->message);
    } else if (rf_host.settings.mode != RF_MODE_PASSIVE) {
        RF_TRY(rf_hooks_attach(err));
    }
    const enum rf_status status = start_tracing(err);
    if (status != RF_OK)
        rf_hooks_detach();
    return status;
}

static void start(void)
{
    if (!rf_host_is_wanted())
        return;
    const struct rf_rank rank = rf_rank_from_environment();
    rf_journal_open(rf_host.folder);
    say_hello(rank);
    rf_names_open();
    rf_count_open(rank.rank);
    pthread_atfork(NULL, NULL, on_fork_in_child);

    struct rf_error err = {0};
    pthread_mutex_lock(&rf_yield_lock);
    if (attach(&err) != RF_OK) {
        rf_host.phase = RF_CLOSED;
        const bool is_taken = err.vendor_code == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
        rf_host_report_loss("nothing was traced: %s%s", err.message,
                            is_taken ? ". The program or another tool holds CUPTI, and rafter left "
                                       "it to them"
                                     : "");
        rf_journal_add(RF_ENTRY_END, NULL, NULL);
    }
    pthread_mutex_unlock(&rf_yield_lock);
    rf_journal_flush();
}

/* Succeeds whatever happens: the program must run even if it cannot be profiled. */
int InitializeInjection(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    const int program_errno = errno;
    if (!atomic_flag_test_and_set(&has_started)) {
        rf_is_inside = true;
        start();
        rf_is_inside = false;
    }
    errno = program_errno;
    return 1;
}
