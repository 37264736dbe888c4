#include "inject/hooks.h"

#include "inject/count_launch.h"
#include "inject/redirect_function.h"

enum claim {
    COUNTERS = 1,
    CALLBACKS = 2,
    RECORDS = 4,
};

pthread_mutex_t rf_yield_lock = PTHREAD_MUTEX_INITIALIZER;

/* No header before CUDA 13 has the second of these, and its parameters are only passed on. */
static struct originals {
    RF_DECLARE_CALL(cuptiSubscribe)
    CUptiResult (*cuptiSubscribe_v2)(void *, CUpti_CallbackFunc, void *, void *);
    RF_DECLARE_CALL(cuptiActivityRegisterCallbacks)
    RF_DECLARE_CALL(cuptiActivityRegisterTimestampCallback)
    RF_DECLARE_CALL(cuptiProfilerInitialize)
    RF_DECLARE_CALL(cuptiFinalize)
} originals;

static void give_up(enum claim claims)
{
    rf_count_give_up("the program's own profiler had CUPTI");
    rf_count_close();
    if ((claims & RECORDS) && !rf_host_has_yielded()) {
        rf_trace_hand_over();
        rf_host_yield();
    }
    if ((claims & CALLBACKS) && rf_hooks_are_attached()) {
        rf_hooks_detach();
        rf_host_report_loss("%.1f s after CUDA started, a profiler in the program took CUPTI's "
                            "callbacks, so no later launch is counted or in an NVTX range",
                            rf_host_age_s());
    }
    if (rf_host_has_yielded() && !rf_hooks_are_attached())
        rf_trace_go_blind();
    rf_trace_flush();
}

/* Once the window has closed, the lock still makes the program wait until rafter has left. */
static void yield(enum claim claims)
{
    if (rf_is_inside || rf_host.is_forked)
        return;
    const int program_errno = errno;
    rf_is_inside = true;
    pthread_mutex_lock(&rf_yield_lock);
    if (rf_host.phase != RF_CLOSED && !rf_host.has_cupti_failed)
        give_up(claims);
    pthread_mutex_unlock(&rf_yield_lock);
    rf_is_inside = false;
    errno = program_errno;
}

static CUptiResult subscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                             void *user)
{
    yield(CALLBACKS);
    return originals.cuptiSubscribe(handle, callback, user);
}

static CUptiResult subscribe_v2(void *handle, CUpti_CallbackFunc callback, void *user,
                                void *parameters)
{
    yield(CALLBACKS);
    return originals.cuptiSubscribe_v2(handle, callback, user, parameters);
}

static CUptiResult register_buffers(CUpti_BuffersCallbackRequestFunc request,
                                    CUpti_BuffersCallbackCompleteFunc complete)
{
    yield(RECORDS);
    return originals.cuptiActivityRegisterCallbacks(request, complete);
}

static CUptiResult register_clock(CUpti_TimestampCallbackFunc clock)
{
    yield(RECORDS);
    return originals.cuptiActivityRegisterTimestampCallback(clock);
}

static CUptiResult initialize_profiler(CUpti_Profiler_Initialize_Params *parameters)
{
    yield(COUNTERS);
    return originals.cuptiProfilerInitialize(parameters);
}

static CUptiResult finalize(void)
{
    yield(CALLBACKS | RECORDS);
    return originals.cuptiFinalize();
}

/* clang-format off */
#define REPLACEMENTS(X) \
    X(cuptiSubscribe, subscribe) X(cuptiSubscribe_v2, subscribe_v2) \
    X(cuptiActivityRegisterCallbacks, register_buffers) \
    X(cuptiActivityRegisterTimestampCallback, register_clock) \
    X(cuptiProfilerInitialize, initialize_profiler) X(cuptiFinalize, finalize)
/* clang-format on */
#define SYMBOL(call, replacement) {RF_SYMBOL(originals, call), .is_optional = true},
#define REDIRECT(call, replacement) {#call, (void *)originals.call, (void *)(replacement)},

enum rf_status rf_yield_prepare(struct rf_error *err)
{
    static const struct rf_symbol symbols[] = {REPLACEMENTS(SYMBOL){0}};
    RF_TRY(rf_cupti_bind(symbols, &originals, rf_host.driver_version, err));
    const struct rf_redirect redirects[] = {REPLACEMENTS(REDIRECT)};
    return rf_redirect_calls(redirects, RF_COUNT(redirects), err);
}
