/* Autograd runs the backward pass on a thread of its own, while the main thread waits inside the
 * user's ranges. Each of its nodes shares a sequence number with the operator that made it. */
#include "import/trace/events.h"
#include "text/words.h"

const char rf_backward_range[] = "autograd (backward)";

static bool begins_backward(const struct rf_span *span)
{
    static const char engine[] = "autograd::engine::";
    return span->parent < 0 && (span->is_backward || rf_starts_with(span->name, engine));
}

static bool leads(const struct rf_thread *thread, const struct rf_thread *other)
{
    if (thread->has_steps != other->has_steps)
        return thread->has_steps;
    if (thread->runs_backward != other->runs_backward)
        return other->runs_backward;
    return thread->call_count > other->call_count;
}

struct process {
    UT_hash_handle hh;
    const struct rf_thread *main;
};

static void find_main_threads(struct rf_trace *trace)
{
    struct process *processes = NULL;
    RF_EACH (span, trace->spans, trace->span_count)
        trace->threads[span->thread]->runs_backward |= begins_backward(span);
    for (size_t i = 0; i < 2 * trace->thread_count; i++) { /* the second round hands them out */
        struct rf_thread *thread = trace->threads[i % trace->thread_count];
        struct process *process =
            RF_ITEM_FOR(&trace->arena, processes, &thread->process, sizeof thread->process);
        if (process && (!process->main || leads(thread, process->main)))
            process->main = thread;
        thread->main = process ? process->main : thread;
    }
    HASH_CLEAR(hh, processes);
}

/* An operator within a module, on a main thread. */
struct forward {
    int thread;
    int sequence;
    int module;
};

struct forwards {
    struct forward *items;
    size_t count;
};

static int by_sequence(const void *left, const void *right)
{
    const struct forward *a = left;
    const struct forward *b = right;
    RF_ORDER_BY(a->thread, b->thread);
    RF_ORDER_BY(a->sequence, b->sequence);
    return 0;
}

static int enclosing(const struct rf_trace *trace, int span, unsigned kinds)
{
    while (span >= 0 && !(kinds >> trace->spans[span].kind & 1))
        span = trace->spans[span].parent;
    return span;
}

/* An operator that makes no node shows the next one's number, so the last of each is the maker. */
static struct forwards list_forwards(struct rf_trace *trace)
{
    struct forwards all = {0};
    RF_EACH (span, trace->spans, trace->span_count) {
        const struct rf_thread *thread = trace->threads[span->thread];
        if (span->sequence < 0 || span->is_backward || thread->main != thread)
            continue;
        const struct forward forward = {span->thread, span->sequence,
                                        enclosing(trace, span->parent, 1U << RF_SCOPE_MODULE)};
        if (all.count > 0 && by_sequence(&all.items[all.count - 1], &forward) == 0)
            all.items[all.count - 1] = forward;
        else if (forward.module >= 0)
            RF_PUSH(&trace->arena, all.items, all.count, forward);
    }
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, by_sequence);
    return all;
}

/* A span with no thread or time, which only gives others their place. -1 without memory. */
static int add_holder(struct rf_trace *trace, int parent, enum rf_scope_kind kind, const char *name)
{
    const struct rf_span span = {.name = name,
                                 .thread = -1,
                                 .parent = parent,
                                 .collective = -1,
                                 .mirror = -1,
                                 .main_launch = -1,
                                 .kind = (signed char)kind};
    return RF_REPUSH(&trace->arena, trace->spans, trace->span_count, span)
               ? (int)trace->span_count - 1
               : -1;
}

/* The holder of a module's backward, under those of the modules around it, and at last `top`. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as spans nest, which is limited
static int mirror_of(struct rf_trace *trace, int module, int top)
{
    if (module < 0)
        return top;
    const int outer = enclosing(trace, trace->spans[module].parent, 1U << RF_SCOPE_MODULE);
    const int parent = mirror_of(trace, outer, top);
    int mirror = trace->spans[module].mirror;
    if (mirror < 0 || trace->spans[mirror].parent != parent)
        mirror = add_holder(trace, parent, RF_SCOPE_MODULE, trace->spans[module].name);
    return trace->spans[module].mirror = mirror;
}

static void adopt_thread(struct rf_trace *trace, const struct rf_thread *thread,
                         const struct forwards *forwards)
{
    int top = -1;
    for (size_t i = thread->first_span; i < thread->first_span + thread->span_count; i++) {
        const struct rf_span node = trace->spans[i];
        if (!begins_backward(&node))
            continue;
        const int range =
            enclosing(trace, rf_span_around(trace, thread->main, node.start_ns, node.start_ns),
                      1U << RF_SCOPE_RANGE | 1U << RF_SCOPE_MODULE);
        if (top < 0 || trace->spans[top].parent != range)
            top = add_holder(trace, range, RF_SCOPE_RANGE, rf_backward_range);
        const struct forward key = {thread->main->number, node.sequence, -1};
        const struct forward *forward =
            forwards->count > 0
                ? bsearch(&key, forwards->items, forwards->count, sizeof key, by_sequence)
                : NULL;
        const int parent = mirror_of(trace, forward ? forward->module : -1, top);
        trace->spans[i].parent = parent;
    }
}

void rf_adopt_backward(struct rf_trace *trace)
{
    find_main_threads(trace);
    const struct forwards forwards = list_forwards(trace);
    for (size_t i = 0; i < trace->thread_count; i++)
        if (trace->threads[i]->runs_backward && trace->threads[i]->main != trace->threads[i])
            adopt_thread(trace, trace->threads[i], &forwards);
}
