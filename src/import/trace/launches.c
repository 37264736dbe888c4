/* Joins what the cards did to the calls that asked for it, and so to the scopes around those. */
#include "import/trace/events.h"
#include "run/scopes.h"

static int by_correlation(const void *left, const void *right)
{
    const struct rf_call *a = left;
    const struct rf_call *b = right;
    RF_ORDER_BY(a->thread->process, b->thread->process);
    RF_ORDER_BY(a->correlation, b->correlation);
    return 0;
}

static int by_launch_time(const void *left, const void *right)
{
    const struct rf_activity *a = left;
    const struct rf_activity *b = right;
    RF_ORDER_BY(a->process, b->process);
    RF_ORDER_BY(a->call ? a->call->start_ns : a->start_ns,
                b->call ? b->call->start_ns : b->start_ns);
    RF_ORDER_BY(a->start_ns, b->start_ns);
    RF_ORDER_BY(a->correlation, b->correlation);
    return a->device - b->device;
}

static void join_calls(struct rf_trace *trace)
{
    if (trace->call_count > 0)
        qsort(trace->calls, trace->call_count, sizeof *trace->calls, by_correlation);
    RF_EACH (activity, trace->activities, trace->call_count > 0 ? trace->activity_count : 0) {
        const struct rf_call key = {.correlation = activity->correlation,
                                    .thread = &(struct rf_thread){.process = activity->process}};
        activity->call = bsearch(&key, trace->calls, trace->call_count, sizeof key, by_correlation);
    }
    if (trace->activity_count > 0)
        qsort(trace->activities, trace->activity_count, sizeof *trace->activities, by_launch_time);
}

struct position {
    UT_hash_handle hh;
    int from_one;
};

struct positions {
    struct position *devices;
    struct position *kernels;
};

/* False without memory, like the next two. */
static bool find_process(struct rf_trace *trace, struct rf_activity *activity)
{
    if (activity == trace->activities || activity[-1].process != activity->process) {
        struct rf_process *process = rf_run_add_process(trace->run);
        if (!process)
            return false;
        process->pid = activity->process >= 0 ? (double)activity->process : RF_UNKNOWN;
        process->launches = 0;
    }
    activity->run_process = (int)trace->run->process_count - 1;
    return true;
}

static bool find_device(struct rf_trace *trace, struct positions *known,
                        struct rf_activity *activity)
{
    struct position *position =
        RF_ITEM_FOR(&trace->arena, known->devices, &activity->device, sizeof activity->device);
    if (position && !position->from_one) {
        struct rf_device *device = rf_run_add_device(trace->run);
        if (!device)
            return false;
        device->index = activity->device;
        position->from_one = (int)trace->run->device_count;
    }
    activity->device = position ? position->from_one - 1 : -1;
    return position != NULL;
}

/* The run shares its texts, so their addresses tell them apart. */
static uint64_t hash_of_operators(const struct rf_run *run, int scope)
{
    uint64_t hash = 0;
    for (; scope >= 0; scope = run->scopes[scope].parent)
        if (run->scopes[scope].kind == RF_SCOPE_OPERATOR)
            hash = rf_hash_mix(rf_hash_mix(hash, (uintptr_t)run->scopes[scope].name),
                               (uintptr_t)run->scopes[scope].shapes);
    return hash;
}

static const char *sizes_text(struct rf_run *run, const unsigned sizes[3])
{
    return sizes[0] ? rf_arena_shared_text(&run->arena,
                                           rf_phrase("%u,%u,%u", sizes[0], sizes[1], sizes[2]).text)
                    : NULL;
}

/* One grid may serve every size of problem, so launches are alike only within like operators. */
static bool find_kernel(struct rf_trace *trace, struct positions *known,
                        struct rf_activity *activity)
{
    struct rf_run *run = trace->run;
    const struct {
        const struct rf_traced_name *name;
        struct rf_launch_shape shape;
        uint64_t operators;
        int device, process;
    } key = {activity->name, activity->shape, hash_of_operators(run, activity->scope),
             activity->device, activity->run_process};
    struct position *position = RF_ITEM_FOR(&trace->arena, known->kernels, &key, sizeof key);
    if (position && !position->from_one) {
        struct rf_kernel *k = rf_run_add_kernel(run);
        if (!k)
            return false;
        k->name = rf_arena_shared_text(&run->arena, activity->name->hh.key);
        k->device = activity->device;
        k->process = activity->run_process;
        k->launches = k->seconds.value = 0;
        k->seconds.origin = RF_TIMED;
        k->grid = sizes_text(run, activity->shape.grid);
        k->block = sizes_text(run, activity->shape.block);
        k->registers = activity->shape.registers;
        k->shared_bytes = activity->shape.shared_bytes;
        if (activity->name->kind == RF_COMMUNICATION_WORK || activity->collective >= 0)
            k->role = RF_COMMUNICATES;
        position->from_one = (int)run->kernel_count;
    }
    activity->kernel = position ? position->from_one - 1 : -1;
    return position != NULL;
}

static bool outweighs(const struct rf_activity *a, const struct rf_activity *b)
{
    return a->name->multiplies != b->name->multiplies
               ? a->name->multiplies
               : a->end_ns - a->start_ns > b->end_ns - b->start_ns;
}

/* Times are added as whole nanoseconds, which is exact. */
static void count_launch(struct rf_trace *trace, const struct rf_activity *activity)
{
    struct rf_run *run = trace->run;
    const double ns = (double)(activity->end_ns - activity->start_ns);
    run->kernels[activity->kernel].launches++;
    run->kernels[activity->kernel].seconds.value += ns;
    const bool is_in_same_graph = activity > trace->activities && activity->call &&
                                  activity[-1].call == activity->call && activity[-1].name;
    run->processes[activity->run_process].launches += !is_in_same_graph;
    struct rf_scope_time *time = activity->scope >= 0 ? rf_run_add_scope_time(run) : NULL;
    if (time)
        *time = (struct rf_scope_time){activity->kernel, activity->scope, 1, ns, .calls = 0};
    for (int at = activity->span; at >= 0; at = trace->spans[at].parent) {
        struct rf_span *span = &trace->spans[at];
        if (span->main_launch < 0 || outweighs(activity, &trace->activities[span->main_launch]))
            span->main_launch = (int)(activity - trace->activities);
    }
}

static void place(struct rf_trace *trace, struct rf_activity *activity)
{
    const struct rf_call *call = activity->call;
    activity->span = call ? rf_span_around(trace, call->thread, call->start_ns, call->end_ns) : -1;
    activity->period = call ? rf_period_at(trace, activity->process, call->start_ns) : -1;
    activity->scope =
        rf_place_span(trace, activity->span, rf_scope_of_period(trace, activity->period));
}

void rf_add_launches(struct rf_trace *trace)
{
    struct rf_run *run = trace->run;
    struct positions known = {0};
    struct rf_error past_limit; /* which the caller finds too */
    join_calls(trace);
    RF_EACH (activity, trace->activities, trace->activity_count) {
        place(trace, activity);
        activity->kernel = -1;
        if (!find_process(trace, activity) || !find_device(trace, &known, activity) ||
            (activity->name && !find_kernel(trace, &known, activity)) ||
            rf_run_check_limits(run, run->kernel_count, &past_limit) != RF_OK)
            break;
        if (activity->name)
            count_launch(trace, activity);
    }
    HASH_CLEAR(hh, known.devices);
    HASH_CLEAR(hh, known.kernels);
    RF_EACH (span, trace->spans, trace->span_count)
        rf_count_call(trace, span);
    rf_run_add_up_scope_times(run);
    RF_EACH (k, run->kernels, run->kernel_count)
        k->seconds.value /= 1e9;
    RF_EACH (time, run->scope_times, run->scope_time_count)
        time->seconds /= 1e9;
}
