/* What the whole injected library shares: its settings, its phase, and NVIDIA's calls. The library
 * lives in somebody else's process, so it prints nothing, never exits, and frees little. */
#pragma once

#include <cupti.h>
#include <stdatomic.h>

#include "base/lock.h"
#include "gpu/cupti.h"
#include "gpu/driver.h"
#include "journal/writer.h"

/* clang-format off */
#define RF_TRACING_CALLS(X) \
    X(cuptiGetVersion) X(cuptiGetResultString) X(cuptiGetTimestamp) X(cuptiGetCallbackName) \
    X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) X(cuptiActivityDisable) \
    X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords)
#define RF_LAUNCH_CALLS(X) \
    X(cuCtxGetDevice) X(cuCtxSynchronize) X(cuStreamIsCapturing)
/* Drivers before CUDA 12.5 lack some of these. */
#define RF_NEWER_CALLS(X) \
    X(cuFuncGetParamInfo) X(cuKernelGetParamInfo) X(cuFuncGetName) X(cuKernelGetName) \
    X(cuKernelGetAttribute) X(cuCtxRecordEvent)
/* clang-format on */

struct rf_tracing_calls {
    RF_TRACING_CALLS(RF_DECLARE_CALL)
    RF_DECLARE_CALL(cuptiGetGraphExecId) /* may be NULL */
};

struct rf_launch_calls {
    RF_LAUNCH_CALLS(RF_DECLARE_CALL)
    RF_NEWER_CALLS(RF_DECLARE_CALL)
};

enum rf_window {
    RF_WAITING, /* for --delay to pass */
    RF_OPEN,
    RF_CLOSED, /* also: outside `rafter profile`, and in a forked child */
};

struct rf_host {
    const char *folder;
    struct rf_profile_settings settings;
    _Atomic enum rf_window phase;
    bool is_forked; /* in that child, any of our locks may be held for ever */
    int driver_version;
    const char *cupti_file;
    bool cupti_may_deadlock;       /* the first 13.0 does, when kernel tracing is disabled */
    _Atomic bool has_cupti_failed; /* fatally: it has shut down, and no callback will follow */
    struct rf_driver driver;
    struct rf_launch_calls cuda;
    struct rf_tracing_calls cupti;
};

extern struct rf_host rf_host;

/* Set while this thread runs our code, whose own CUDA calls must not be hooked. */
extern _Thread_local bool rf_is_inside;

/* Reads the settings, once. False when there is nothing, or nothing more, to profile. */
bool rf_host_is_wanted(void);

enum rf_status rf_host_bind(struct rf_error *err);

#define RF_TRACING(err, call, ...) RF_CUPTI(&rf_host.cupti, err, call, __VA_ARGS__)

/* CUPTI's clock, or 0 if it cannot be read or is not the system's. */
uint64_t rf_host_now_ns(void);
bool rf_host_is_system_time(uint64_t time_ns);

/* Since CUDA started. */
double rf_host_age_s(void);

/* From then on CUPTI's records are the program's: even a flush could cost it its trace. */
void rf_host_yield(void);

/* Also true once CUPTI has failed, or has another's clock, which is the only sign of a
 * torch.profiler that started before CUDA did. */
bool rf_host_has_yielded(void);

/* Tells the user what the report lacks. */
void rf_host_report_loss(const char *format, ...) RF_PRINTF(1, 2);
