#include "inject/hooks.h"

#include "inject/count_launch.h"
#include "inject/count_policy.h"
#include "inject/quiet_card.h"

enum { MOST_CALL_IDS = 2048 };

enum duty {
    LAUNCHES = 1,
    USES_CARD = 2,
    WAITS = 4,
    BEGINS_CAPTURE = 8,
    ENDS_CAPTURE = 16,
    DESTROYS_GRAPH = 32,
    DESTROYS_CONTEXT = 64,
    UNLOADS_CODE = 128,
    QUEUES_WAIT = 256,
    HAS_STREAM_LAST = 512,
    IS_PER_THREAD = 1024,
    UPDATES_GRAPH = 2048,
    MAKES_CONTEXT = 4096,
    CREATES_EVENT = 8192,
    DESTROYS_EVENT = 16384,
    RECORDS_EVENT = 32768,
    READS_EVENTS = 65536,
};

/* By the start of their names, which covers every version and twin that this CUPTI knows. */
static const struct {
    const char *prefix;
    uint32_t duties;
} families[] = {
    {"cuMemcpy", USES_CARD},
    {"cuMemcpyDtoH_", WAITS},
    {"cuMemset", USES_CARD},
    {"cuMemFree", USES_CARD},
    {"cuMemUnmap", USES_CARD},
    {"cuMemPrefetch", USES_CARD},
    {"cuMemDiscard", USES_CARD},
    {"cuMemBatchDecompress", USES_CARD},
    {"cuStreamWriteValue", USES_CARD},
    {"cuStreamBeginCapture", USES_CARD | BEGINS_CAPTURE},
    {"cuStreamBeginRecapture", USES_CARD | BEGINS_CAPTURE},
    {"cuStreamEndCapture", ENDS_CAPTURE},
    {"cuCtxSynchronize", WAITS},
    {"cuStreamSynchronize", WAITS},
    {"cuEventSynchronize", WAITS},
    {"cuEventDestroy", DESTROYS_EVENT},
    {"cuEventRecord", RECORDS_EVENT},
    {"cuEventElapsedTime", READS_EVENTS},
    {"cuGraphExecDestroy", DESTROYS_GRAPH},
    {"cuGraphExecUpdate", UPDATES_GRAPH},
    {"cuGraphExecKernelNodeSetParams", UPDATES_GRAPH},
    {"cuGraphExecNodeSetParams", UPDATES_GRAPH},
    {"cuGraphExecChildGraphNodeSetParams", UPDATES_GRAPH},
    {"cuGraphNodeSetEnabled", UPDATES_GRAPH},
    {"cuCtxDestroy", USES_CARD | DESTROYS_CONTEXT},
    {"cuDevicePrimaryCtxRelease", USES_CARD | DESTROYS_CONTEXT},
    {"cuDevicePrimaryCtxReset", USES_CARD | DESTROYS_CONTEXT},
    {"cuModuleUnload", UNLOADS_CODE},
    {"cuLibraryUnload", UNLOADS_CODE},
    {"cuStreamWaitValue", USES_CARD | QUEUES_WAIT},
    {"cuStreamBatchMemOp", USES_CARD | QUEUES_WAIT},
    {"cuStreamAddCallback", USES_CARD | QUEUES_WAIT},
    {"cuLaunchHostFunc", USES_CARD | QUEUES_WAIT},
    {"cuWaitExternalSemaphoresAsync", USES_CARD | QUEUES_WAIT | HAS_STREAM_LAST},
};

/* Where the calls that make a context have its device. */
#define DEVICE_OF(call)                                              \
    {                                                                \
        CUPTI_DRIVER_TRACE_CBID_##call, offsetof(call##_params, dev) \
    }
static const struct {
    CUpti_CallbackId id;
    size_t device_offset;
} context_makers[] = {DEVICE_OF(cuDevicePrimaryCtxRetain), DEVICE_OF(cuCtxCreate_v2),
                      DEVICE_OF(cuCtxCreate_v3), DEVICE_OF(cuCtxCreate_v4)};

static uint32_t duties[MOST_CALL_IDS];
static CUpti_SubscriberHandle subscriber;
static _Atomic bool is_attached;

/* Calls that the driver makes within a hooked call are ignored. */
static _Thread_local int call_depth;

static CUstream stream_of_wait(CUpti_CallbackId id, const void *arguments)
{
    /* All but the semaphores' call have the stream first. */
    CUstream stream = duties[id] & HAS_STREAM_LAST
                          ? ((const cuWaitExternalSemaphoresAsync_params *)arguments)->stream
                          : *(const CUstream *)arguments;
    if (stream)
        return stream;
    return duties[id] & IS_PER_THREAD ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

static void try_counting(CUpti_CallbackId id, const char *arguments)
{
    for (size_t i = 0; i < RF_COUNT(context_makers); i++)
        if (context_makers[i].id == id)
            rf_count_try(*(const uint32_t *)(arguments + context_makers[i].device_offset));
}

static bool follows_stopwatch(void)
{
    return rf_count_is_possible() && !rf_host.settings.counts_timed_launches;
}

/* A measurement that begins during another thread's count waits for its end. */
static void enter_record(CUevent event)
{
    pthread_mutex_lock(&rf_index_lock);
    const bool is_timed = rf_stopwatch_knows(event) && !rf_gate_has_capture();
    pthread_mutex_unlock(&rf_index_lock);
    if (!is_timed)
        return;
    rf_gate_enter();
    RF_LOCK_TO_END(&rf_index_lock);
    rf_stopwatch_recorded(event);
}

static void leave_event_call(CUpti_CallbackId id, const void *arguments)
{
    const cuEventCreate_params *creation = arguments;
    const cuEventElapsedTime_params *reading = arguments;
    RF_LOCK_TO_END(&rf_index_lock);
    if (duties[id] & CREATES_EVENT) {
        if (creation->Flags & CU_EVENT_DISABLE_TIMING)
            rf_stopwatch_destroyed(*creation->phEvent); /* with its context, perhaps */
        else
            rf_stopwatch_created(*creation->phEvent);
    }
    if (duties[id] & READS_EVENTS)
        rf_stopwatch_read(reading->hStart, reading->hEnd);
    if (duties[id] & WAITS)
        rf_stopwatch_waited();
}

static void enter_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (duties[id] & MAKES_CONTEXT)
        try_counting(id, data->functionParams);
    if ((duties[id] & RECORDS_EVENT) && follows_stopwatch())
        enter_record(*(const CUevent *)data->functionParams); /* first in each call */
    if ((duties[id] & DESTROYS_EVENT) && follows_stopwatch()) {
        RF_LOCK_TO_END(&rf_index_lock);
        rf_stopwatch_destroyed(*(const CUevent *)data->functionParams);
    }
    if (duties[id] & LAUNCHES)
        rf_launch_enter(id, data);
    if ((duties[id] & USES_CARD) && rf_count_is_possible())
        rf_gate_enter();
    if (duties[id] & BEGINS_CAPTURE)
        rf_gate_capture_begins();
    if (duties[id] & DESTROYS_CONTEXT)
        rf_trace_flush_if_cheap();
    if (duties[id] & UNLOADS_CODE)
        rf_names_doubt_handles();
    if (duties[id] & DESTROYS_GRAPH) {
        RF_LOCK_TO_END(&rf_index_lock);
        rf_index_forget_graph(
            ((const cuGraphExecDestroy_params *)data->functionParams)->hGraphExec);
    }
    if (duties[id] & UPDATES_GRAPH) {
        RF_LOCK_TO_END(&rf_index_lock);
        rf_index_doubt_graph(*(const CUgraphExec *)data->functionParams); /* first in each call */
    }
}

static void leave_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const CUresult result = *(const CUresult *)data->functionReturnValue;
    const bool capture_is_over = result == CUDA_SUCCESS ||
                                 result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                                 result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    if (duties[id] & LAUNCHES)
        rf_launch_leave(data, result == CUDA_SUCCESS);
    if (((duties[id] & BEGINS_CAPTURE) && result != CUDA_SUCCESS) ||
        ((duties[id] & ENDS_CAPTURE) && capture_is_over))
        rf_gate_capture_ends();
    if (duties[id] & UNLOADS_CODE)
        rf_names_doubt_handles(); /* again, for what was learnt meanwhile */
    if ((duties[id] & QUEUES_WAIT) && result == CUDA_SUCCESS)
        rf_launch_follow_wait(data->context, stream_of_wait(id, data->functionParams));
    if ((duties[id] & (CREATES_EVENT | READS_EVENTS | WAITS)) && result == CUDA_SUCCESS &&
        follows_stopwatch())
        leave_event_call(id, data->functionParams);
    rf_gate_leave();
    if ((duties[id] & WAITS) && rf_host.phase == RF_OPEN)
        rf_trace_flush_if_cheap();
}

/* A call that was entered is always left, even if the window has closed in between. */
static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_EXIT) {
        if (call_depth > 0 && --call_depth == 0)
            leave_call(id, data);
    } else if (call_depth > 0) {
        call_depth++;
    } else if (rf_host.phase != RF_CLOSED) {
        call_depth = 1;
        enter_call(id, data);
    }
}

static void on_context(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    if (rf_host.phase == RF_CLOSED)
        return;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        rf_count_start(0); /* the trial has its card already, unless the call was not seen */
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        rf_in_flight_forget(data->context);
        rf_names_doubt_handles();
    }
}

static void on_fatal_error(const CUpti_StateData *data)
{
    if (rf_host.phase == RF_CLOSED || atomic_exchange(&rf_host.has_cupti_failed, true))
        return;
    const char *message = data->notification.message;
    rf_host_report_loss("CUPTI shut down with error %d (%s); nothing after that was seen",
                        (int)data->notification.result, message ? message : "no message");
    rf_count_abandon("CUPTI had shut down");
}

static void CUPTIAPI on_callback(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)user;
    const int program_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR)
        on_fatal_error(data);
    if (rf_is_inside)
        return;
    rf_is_inside = true;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < MOST_CALL_IDS)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_context(id, data);
    rf_is_inside = false;
    errno = program_errno;
}

static uint32_t duties_of(CUpti_CallbackId id)
{
    const char *name = NULL;
    if (rf_host.cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) !=
            CUPTI_SUCCESS ||
        !name)
        return 0;
    uint32_t found = rf_is_launch_call(id) ? LAUNCHES : 0;
    found |= id == CUPTI_DRIVER_TRACE_CBID_cuEventCreate ? CREATES_EVENT : 0;
    for (size_t i = 0; i < RF_COUNT(context_makers); i++)
        found |= context_makers[i].id == id ? MAKES_CONTEXT : 0;
    for (size_t i = 0; i < RF_COUNT(families); i++)
        if (strncmp(name, families[i].prefix, strlen(families[i].prefix)) == 0)
            found |= families[i].duties;
    return found && strstr(name, "_ptsz") ? found | IS_PER_THREAD : found;
}

static enum rf_status enable_callbacks(struct rf_error *err)
{
    for (CUpti_CallbackId id = 1; id < MOST_CALL_IDS; id++)
        if ((duties[id] = duties_of(id)))
            RF_TRY(RF_TRACING(err, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                              id));
    if (!duties[CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel])
        return RF_FAIL(err, RF_ERR_GPU, "cuptiGetCallbackName does not know cuLaunchKernel");
    /* An older CUPTI has no such callback. */
    rf_host.cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE,
                                      CUPTI_CBID_STATE_FATAL_ERROR);
    RF_TRY(RF_TRACING(err, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CONTEXT_CREATED));
    return RF_TRACING(err, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

enum rf_status rf_hooks_attach(struct rf_error *err)
{
    RF_TRY(RF_TRACING(err, cuptiSubscribe, &subscriber, on_callback, NULL));
    const enum rf_status status = enable_callbacks(err);
    if (status != RF_OK)
        rf_host.cupti.cuptiUnsubscribe(subscriber);
    is_attached = status == RF_OK;
    return status;
}

bool rf_hooks_are_attached(void)
{
    return is_attached;
}

/* After cuptiFinalize the old handle must not be used. A second subscription shows that, since it
 * succeeds only then. */
bool rf_hooks_detach(void)
{
    CUpti_SubscriberHandle second;
    if (!atomic_exchange(&is_attached, false))
        return true;
    const bool was_removed =
        rf_host.cupti.cuptiSubscribe(&second, on_callback, NULL) == CUPTI_SUCCESS;
    rf_host.cupti.cuptiUnsubscribe(was_removed ? second : subscriber);
    return !was_removed;
}
