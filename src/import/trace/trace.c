#include "import/trace/events.h"

/* Positions are ints, and a span may get a mirror. */
enum { MOST_EVENTS = INT_MAX / 4 };

struct rf_trace *rf_trace_new(void)
{
    return calloc(1, sizeof(struct rf_trace));
}

void rf_trace_release(struct rf_trace **trace)
{
    if (!*trace)
        return;
    HASH_CLEAR(hh, (*trace)->thread_index);
    HASH_CLEAR(hh, (*trace)->names);
    rf_arena_free(&(*trace)->arena);
    free(*trace);
}

static bool is_sound(int64_t start_ns, int64_t end_ns, size_t earlier_count)
{
    const int64_t most_ns = (int64_t)1 << 61;
    return -most_ns < start_ns && start_ns <= end_ns && end_ns < most_ns &&
           earlier_count < MOST_EVENTS;
}

static struct rf_thread *thread_of(struct rf_trace *trace, struct rf_host_interval at)
{
    const int64_t key[] = {at.process, at.thread};
    struct rf_thread *thread = RF_ITEM_FOR(&trace->arena, trace->thread_index, key, sizeof key);
    if (!thread || thread->main)
        return thread;
    thread->process = at.process;
    thread->number = (int)trace->thread_count;
    thread->main = thread;
    return RF_PUSH(&trace->arena, trace->threads, trace->thread_count, thread) ? thread : NULL;
}

static int keep_collective(struct rf_trace *trace, const struct rf_trace_collective *told)
{
    if (!told)
        return -1;
    struct rf_described_collective kept = {.told = *told};
    kept.told.name = rf_arena_shared_text(&trace->arena, told->name);
    kept.told.group = rf_arena_shared_text(&trace->arena, told->group);
    return RF_REPUSH(&trace->arena, trace->collectives, trace->collective_count, kept)
               ? (int)trace->collective_count - 1
               : -1;
}

bool rf_trace_add_span(struct rf_trace *trace, const struct rf_trace_span *span)
{
    if (!is_sound(span->at.start_ns, span->at.end_ns, trace->span_count))
        return false;
    const struct rf_thread *thread = thread_of(trace, span->at);
    const char *name = rf_arena_shared_text(&trace->arena, span->name);
    if (!thread || !name)
        return true;
    const struct rf_span kept = {
        .start_ns = span->at.start_ns,
        .end_ns = span->at.end_ns,
        .name = name,
        .shapes = rf_arena_shared_text(&trace->arena, span->shapes),
        .thread = thread->number,
        .parent = -1,
        .collective = keep_collective(trace, span->collective),
        .mirror = -1,
        .main_launch = -1,
        .sequence = span->sequence < 0 ? -1 : (int)(span->sequence % INT_MAX),
        .kind = (signed char)span->kind,
        .is_backward = span->is_backward,
    };
    RF_REPUSH(&trace->arena, trace->spans, trace->span_count, kept);
    return true;
}

bool rf_trace_add_call(struct rf_trace *trace, struct rf_host_interval at, int64_t correlation)
{
    if (!is_sound(at.start_ns, at.end_ns, trace->call_count))
        return false;
    struct rf_thread *thread = thread_of(trace, at);
    if (thread && correlation >= 0) {
        thread->call_count++;
        RF_REPUSH(&trace->arena, trace->calls, trace->call_count,
                  (struct rf_call){correlation, at.start_ns, at.end_ns, thread});
    }
    return true;
}

/* An asynchronous copy blocks too, if the host's memory is pageable. */
static bool may_block(const char *name)
{
    static const char *const starts[] = {"StreamSynchronize",
                                         "DeviceSynchronize",
                                         "ThreadSynchronize",
                                         "CtxSynchronize",
                                         "EventSynchronize",
                                         "Memcpy",
                                         "Free",
                                         "MemFree"};
    if (strncmp(name, "cu", strlen("cu")) != 0)
        return false;
    name += strlen(strncmp(name, "cuda", strlen("cuda")) == 0 ? "cuda" : "cu");
    RF_EACH (start, starts, RF_COUNT(starts))
        if (strncmp(name, *start, strlen(*start)) == 0)
            return !strstr(name, "FreeAsync");
    return false;
}

void rf_trace_note_blocking(struct rf_trace *trace, struct rf_host_interval at, const char *name)
{
    if (at.end_ns - at.start_ns < RF_LEAST_WAIT_NS || !name || !may_block(name))
        return;
    /* Nsight Systems adds a version, as in cudaMemcpy_v3020. */
    const struct rf_phrase plain = rf_phrase("%.*s", (int)strcspn(name, "_"), name);
    const struct rf_blocking_call call = {at.start_ns, at.end_ns, thread_of(trace, at),
                                          rf_arena_shared_text(&trace->arena, plain.text)};
    if (call.thread && call.name)
        RF_REPUSH(&trace->arena, trace->blocking_calls, trace->blocking_call_count, call);
}

static const struct rf_traced_name *name_of(struct rf_trace *trace,
                                            const struct rf_trace_activity *activity)
{
    const char *text = activity->what == RF_RUNS_WHOLE_GRAPH ? RF_WHOLE_GRAPH
                       : activity->name && *activity->name   ? activity->name
                                                             : "(no name)";
    const size_t length = strlen(text);
    struct rf_traced_name *name = RF_ITEM_FOR(&trace->arena, trace->names, text, length);
    if (name && !name->is_sorted) {
        name->kind = rf_kind_of_kernel(text);
        name->multiplies = rf_is_matrix_work(name->kind) && !rf_names_side_kernel(text);
        name->is_sorted = true;
    }
    return name;
}

bool rf_trace_add_activity(struct rf_trace *trace, const struct rf_trace_activity *activity)
{
    if (!is_sound(activity->start_ns, activity->end_ns, trace->activity_count) ||
        activity->device < 0)
        return false;
    struct rf_activity kept = {
        .process = activity->process,
        .correlation = activity->correlation,
        .start_ns = activity->start_ns,
        .end_ns = activity->end_ns,
        .name = activity->what == RF_COPIES_OR_FILLS ? NULL : name_of(trace, activity),
        .shape = {.registers = RF_UNKNOWN, .shared_bytes = RF_UNKNOWN},
        .device = activity->device,
        .collective = keep_collective(trace, activity->collective),
    };
    if (activity->what == RF_RUNS_KERNEL) {
        memcpy(kept.shape.grid, activity->grid, sizeof kept.shape.grid);
        memcpy(kept.shape.block, activity->block, sizeof kept.shape.block);
        kept.shape.registers = activity->registers >= 0 ? activity->registers : RF_UNKNOWN;
        kept.shape.shared_bytes = activity->shared_bytes >= 0 ? activity->shared_bytes : RF_UNKNOWN;
    }
    trace->launch_count += kept.name != NULL;
    RF_REPUSH(&trace->arena, trace->activities, trace->activity_count, kept);
    return true;
}

size_t rf_trace_launch_count(const struct rf_trace *trace)
{
    return trace->launch_count;
}

/* A clock that began with the recording, or with the host, tells no date. */
static void set_date(struct rf_run *run)
{
    const double year_2010_s = 1262304000;
    double first_unix_s = INFINITY;
    RF_EACH (slice, run->slices, run->slice_count)
        first_unix_s = fmin(first_unix_s, slice->start_unix_s);
    run->created = NULL;
    if (first_unix_s > year_2010_s && isfinite(first_unix_s))
        rf_run_set_created(run, first_unix_s);
}

enum rf_status rf_trace_finish(struct rf_trace *trace, const char *producer, int64_t zero_unix_ns,
                               struct rf_run *run, struct rf_error *err)
{
    static void (*const stages[])(struct rf_trace *) = {
        rf_find_steps,   rf_nest_spans,    rf_adopt_backward,
        rf_add_launches, rf_add_card_time, rf_add_collective_launches};
    trace->run = run;
    trace->zero_unix_ns = zero_unix_ns;
    rf_run_stamp(run, "trace");
    run->mode = producer;
    for (size_t i = 0; i < RF_COUNT(stages); i++) {
        if (!trace->arena.exhausted)
            stages[i](trace);
        RF_NEED_MEMORY(!trace->arena.exhausted && !run->arena.exhausted, err);
        RF_TRY(rf_run_check_limits(run, run->kernel_count, err));
    }
    set_date(run);
    return rf_run_check_limits(run, 0, err);
}
