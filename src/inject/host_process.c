#include "inject/host_process.h"

#include <dlfcn.h>
#include <time.h>

struct rf_host rf_host;
_Thread_local bool rf_is_inside;

static clockid_t system_clock;
static uint64_t started_ns;
static _Atomic bool has_yielded;

#define TRACING_SYMBOL(call) {RF_SYMBOL(rf_tracing_calls, call)},
#define LAUNCH_SYMBOL(call) {RF_SYMBOL(rf_launch_calls, call)},
#define NEWER_SYMBOL(call) {RF_SYMBOL(rf_launch_calls, call), .is_optional = true},

static const struct rf_symbol tracing_symbols[] = {
    {RF_SYMBOL(rf_tracing_calls, cuptiGetGraphExecId), .is_optional = true},
    RF_TRACING_CALLS(TRACING_SYMBOL){0},
};
static const struct rf_symbol launch_symbols[] = {
    RF_LAUNCH_CALLS(LAUNCH_SYMBOL) RF_NEWER_CALLS(NEWER_SYMBOL){0},
};

static void read_settings(void)
{
    const char *folder = getenv(RF_FOLDER_VARIABLE);
    rf_host.folder = folder ? strdup(folder) : NULL;
    char path[PATH_MAX];
    RF_FORMAT(path, RF_SETTINGS_PATH, folder ? folder : "");
    FILE *file = rf_host.folder ? fopen(path, "re") : NULL;
    const bool is_ours = file && fread(&rf_host.settings, sizeof rf_host.settings, 1, file) == 1 &&
                         fgetc(file) == EOF &&
                         strcmp(rf_host.settings.rafter_version, rf_version) == 0;
    if (file)
        fclose(file);
    if (!is_ours)
        rf_host.phase = RF_CLOSED;
}

bool rf_host_is_wanted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return rf_host.phase != RF_CLOSED && rf_unix_s() < rf_host.settings.closes_unix_s;
}

static uint64_t system_ns(void)
{
    struct timespec now;
    clock_gettime(system_clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A count of processor cycles is decades away from the calendar's time. */
bool rf_host_is_system_time(uint64_t time_ns)
{
    const uint64_t years_ns = 5ULL * 365 * 86400 * 1000000000;
    return time_ns + years_ns > started_ns && time_ns < started_ns + years_ns;
}

/* Under WSL, CUPTI does not use the calendar's clock. */
static void find_system_clock(void)
{
    const double near_ns = 1e9;
    uint64_t cupti_ns = 0;
    system_clock = CLOCK_MONOTONIC_RAW;
    if (rf_host.cupti.cuptiGetTimestamp(&cupti_ns) != CUPTI_SUCCESS ||
        fabs((double)cupti_ns - (double)system_ns()) > near_ns)
        system_clock = CLOCK_REALTIME;
    started_ns = system_ns();
}

enum rf_status rf_host_bind(struct rf_error *err)
{
    RF_TRY(rf_driver_load(&rf_host.driver, err));
    RF_TRY(rf_driver_bind(launch_symbols, &rf_host.cuda, err));
    RF_TRY(RF_CUDA(&rf_host, err, cuDriverGetVersion, &rf_host.driver_version));
    RF_TRY(rf_cupti_bind(tracing_symbols, &rf_host.cupti, rf_host.driver_version, err));
    uint32_t version = 0;
    rf_host.cupti_may_deadlock =
        rf_host.cupti.cuptiGetVersion(&version) != CUPTI_SUCCESS || version == 130000;
    Dl_info library;
    rf_host.cupti_file =
        dladdr((void *)rf_host.cupti.cuptiSubscribe, &library) ? library.dli_fname : "";
    rf_journal_add(RF_ENTRY_CUPTI, NULL, rf_host.cupti_file);
    find_system_clock();
    return rf_host_has_yielded() ? RF_FAIL(err, RF_ERR_GPU, "CUPTI was in use already") : RF_OK;
}

uint64_t rf_host_now_ns(void)
{
    uint64_t now_ns = 0;
    if (has_yielded || rf_host.has_cupti_failed ||
        rf_host.cupti.cuptiGetTimestamp(&now_ns) != CUPTI_SUCCESS)
        return 0;
    if (rf_host_is_system_time(now_ns))
        return now_ns;
    rf_host_yield();
    return 0;
}

double rf_host_age_s(void)
{
    return 1e-9 * (double)(system_ns() - started_ns);
}

void rf_host_yield(void)
{
    if (!atomic_exchange(&has_yielded, true))
        rf_host_report_loss("%.1f s after CUDA started, a profiler in the program, such as "
                            "torch.profiler, took CUPTI over. It keeps its trace, and this report "
                            "has nothing later",
                            rf_host_age_s());
}

bool rf_host_has_yielded(void)
{
    rf_host_now_ns();
    return has_yielded || rf_host.has_cupti_failed;
}

void rf_host_report_loss(const char *format, ...)
{
    char text[1024];
    RF_FORMAT_ARGUMENTS(text, format);
    rf_journal_add(RF_ENTRY_LOSS, NULL, text);
}
