/* What happens around one of the program's launches. */
#include "inject/hooks.h"

#include "inject/cards.h"
#include "inject/count_launch.h"
#include "inject/count_policy.h"
#include "inject/quiet_card.h"

static _Thread_local struct {
    enum { CAPTURED, TRACED, COUNTED } fate;
    struct rf_expected expected;
    CUstream stream;
    unsigned kernels;
    uint64_t kernel_records; /* received before it */
    bool may_communicate;
    bool awaits_host;
    double own_s;
    uint64_t number;
    unsigned weight; /* how many launches its own time stands for */
} call;

/* Reading the clock is much of a launch's cost, so past a thread's first only a sample pays it. */
static unsigned weight_of(uint64_t number)
{
    const unsigned all_timed = 1000;
    const unsigned period = 17;
    return number < all_timed ? 1 : number % period == 0 ? period : 0;
}

static double own_clock_s(void)
{
    return call.weight > 0 ? rf_now_s() : 0;
}

static bool find_device(const CUpti_CallbackData *data, uint32_t *out)
{
    static _Thread_local CUcontext last_context;
    static _Thread_local uint32_t last_context_id;
    static _Thread_local CUdevice device;
    if (!data->context)
        return false;
    if (data->context != last_context || data->contextUid != last_context_id) {
        if (rf_host.cuda.cuCtxGetDevice(&device) != CUDA_SUCCESS || device >= RF_MAX_DEVICES)
            return false;
        last_context = data->context;
        last_context_id = data->contextUid;
        rf_cards_describe((uint32_t)device);
    }
    *out = (uint32_t)device;
    return true;
}

/* Such a launch only adds a node to a graph. */
static bool is_captured(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return rf_gate_has_capture() && stream != CU_STREAM_LEGACY &&
           rf_host.cuda.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static void classify_graph(const struct rf_launch_call *launch)
{
    const struct rf_cuda_graph *graph = call.expected.graph = rf_index_graph(launch->graph);
    call.awaits_host = false;
    call.may_communicate = !graph || !graph->is_known || graph->communicates;
    /* A graph of copies alone makes no kernel record. */
    call.expected.is_awaited &= graph && graph->nodes > 0;
}

static void classify_kernel(const struct rf_launch_call *launch, const char *symbol)
{
    const struct rf_launch_identity identity = rf_identify_launch(launch, symbol);
    call.awaits_host = identity.name && identity.name->awaits_host;
    call.may_communicate = !identity.name || identity.name->communicates || call.awaits_host;
    if (launch->kind != RF_LAUNCH_KERNEL || rf_host.phase != RF_OPEN)
        return;
    struct rf_shape *shape = rf_index_shape(identity.name, launch->shape);
    call.expected.group =
        call.may_communicate ? rf_index_pool(shape) : rf_index_group(shape, &identity);
    if (call.expected.group)
        rf_policy_launched(call.expected.group);
}

/* A graph that cannot be counted may borrow from like launches, if its arguments are theirs. */
static void note_arguments(const struct rf_launch_call *launch, const char *symbol)
{
    RF_LOCK_TO_END(&rf_index_lock);
    const struct rf_launch_identity identity = rf_identify_launch(launch, symbol);
    rf_index_group(rf_index_shape(identity.name, launch->shape), &identity);
}

void rf_launch_enter(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct rf_launch_call launch = rf_launch_decode(id, data->functionParams);
    if (is_captured(launch.stream)) {
        call.fate = CAPTURED;
        note_arguments(&launch, data->symbolName);
        return;
    }
    uint32_t device = 0;
    const bool has_device = find_device(data, &device);
    if (launch.kind == RF_LAUNCH_MULTI_DEVICE)
        rf_count_give_up("the program launches kernels across several cards at once");

    call.weight = weight_of(call.number++);
    const double start_s = own_clock_s();
    call.stream = launch.stream;
    call.kernels = launch.kernels;
    call.expected = (struct rf_expected){.correlation = data->correlationId,
                                         .is_awaited = rf_host.phase == RF_OPEN,
                                         .range = rf_range_current()};
    pthread_mutex_lock(&rf_index_lock);
    if (launch.kind == RF_LAUNCH_GRAPH)
        classify_graph(&launch);
    else
        classify_kernel(&launch, data->symbolName);
    rf_stopwatch_launched(call.expected.group);
    const bool is_wanted = has_device && rf_count_is_wanted(&call.expected);
    pthread_mutex_unlock(&rf_index_lock);
    call.own_s = own_clock_s() - start_s;

    call.expected.is_counted =
        is_wanted && rf_count_begin(&call.expected, &launch, data->context, device);
    call.fate = call.expected.is_counted ? COUNTED : TRACED;
    if (call.fate == TRACED)
        rf_gate_enter();
    RF_LOCK_TO_END(&rf_index_lock);
    call.kernel_records = rf_trace_expect(&call.expected);
}

static void follow(CUcontext context, CUstream stream, bool awaits_host)
{
    if (rf_count_is_possible() && !rf_in_flight_add(context, stream, awaits_host))
        rf_count_give_up("rafter could not tell when communication had ended");
}

static void leave_traced(CUcontext context)
{
    const double start_s = own_clock_s();
    pthread_mutex_lock(&rf_index_lock);
    if (call.expected.is_awaited)
        rf_trace_launched(context, call.kernels, call.kernel_records);
    if (call.expected.graph)
        rf_policy_launched_graph(call.expected.graph);
    pthread_mutex_unlock(&rf_index_lock);
    if (call.may_communicate)
        follow(context, call.stream, call.awaits_host);
    if (call.weight > 0)
        rf_trace_charge(call.weight * (call.own_s + rf_now_s() - start_s));
}

void rf_launch_leave(const CUpti_CallbackData *data, bool has_succeeded)
{
    if (call.fate == COUNTED)
        rf_count_end(has_succeeded);
    if (call.fate != TRACED)
        return;
    if (has_succeeded)
        leave_traced(data->context);
    rf_gate_leave();
}

void rf_launch_follow_wait(CUcontext context, CUstream stream)
{
    if (!is_captured(stream))
        follow(context, stream, false);
}
