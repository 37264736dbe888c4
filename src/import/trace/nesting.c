/* Which of a thread's spans hold which, and their places in the run's tree. */
#include "import/trace/events.h"
#include "run/scopes.h"

/* Older traces cut starts and lengths to whole microseconds, so what is inside may stick out. */
static bool holds(const struct rf_span *span, int64_t start_ns, int64_t end_ns)
{
    const int64_t tick_ns = 1000;
    return end_ns <= span->end_ns || (start_ns < span->end_ns && end_ns <= span->end_ns + tick_ns);
}

/* Until they are nested, `parent` is the order in which they came. */
static int outer_first(const void *left, const void *right)
{
    const struct rf_span *a = left;
    const struct rf_span *b = right;
    RF_ORDER_BY(a->thread, b->thread);
    RF_ORDER_BY(a->start_ns, b->start_ns);
    RF_ORDER_BY(b->end_ns, a->end_ns);
    RF_ORDER_BY(a->kind, b->kind);
    return a->parent - b->parent;
}

void rf_nest_spans(struct rf_trace *trace)
{
    struct rf_span *spans = trace->spans;
    RF_EACH (span, spans, trace->span_count)
        span->parent = (int)(span - spans);
    if (trace->span_count > 0)
        qsort(spans, trace->span_count, sizeof *spans, outer_first);
    int open[RF_MOST_SPAN_DEPTH];
    int depth = 0;
    RF_EACH (span, spans, trace->span_count) {
        struct rf_thread *thread = trace->threads[span->thread];
        if (thread->span_count++ == 0) {
            thread->first_span = (size_t)(span - spans);
            depth = 0;
        }
        while (depth > 0 && !holds(&spans[open[depth - 1]], span->start_ns, span->end_ns))
            depth--;
        /* Past the limit, the innermost takes the place of the one around it. */
        depth -= depth == RF_MOST_SPAN_DEPTH;
        span->parent = depth > 0 ? open[depth - 1] : -1;
        open[depth++] = (int)(span - spans);
    }
}

static int last_begun(const struct rf_trace *trace, const struct rf_thread *thread, int64_t ns)
{
    size_t begun = 0;
    for (size_t most = thread->span_count; begun < most;) {
        const size_t middle = (begun + most) / 2;
        if (trace->spans[thread->first_span + middle].start_ns <= ns)
            begun = middle + 1;
        else
            most = middle;
    }
    return begun > 0 ? (int)(thread->first_span + begun - 1) : -1;
}

static int parent_on_thread(const struct rf_trace *trace, int span)
{
    const int parent = trace->spans[span].parent;
    return parent >= 0 && trace->spans[parent].thread == trace->spans[span].thread ? parent : -1;
}

int rf_span_around(const struct rf_trace *trace, const struct rf_thread *thread, int64_t start_ns,
                   int64_t end_ns)
{
    int span = last_begun(trace, thread, start_ns);
    while (span >= 0 && !holds(&trace->spans[span], start_ns, end_ns))
        span = parent_on_thread(trace, span);
    return span;
}

/* Whatever holds more than half of an interval holds its middle. */
int rf_span_over_most(const struct rf_trace *trace, const struct rf_thread *thread,
                      int64_t start_ns, int64_t end_ns)
{
    const int64_t half_ns = (end_ns - start_ns) / 2;
    int span = last_begun(trace, thread, start_ns + half_ns);
    for (; span >= 0; span = parent_on_thread(trace, span)) {
        const struct rf_span *s = &trace->spans[span];
        if (MIN(s->end_ns, end_ns) - MAX(s->start_ns, start_ns) > half_ns)
            break;
    }
    return span;
}

void rf_count_call(struct rf_trace *trace, struct rf_span *span)
{
    struct rf_scope_time *time =
        span->main_launch >= 0 && span->scope >= 0 ? rf_run_add_scope_time(trace->run) : NULL;
    if (time)
        *time = (struct rf_scope_time){trace->activities[span->main_launch].kernel, span->scope,
                                       .calls = 1};
    span->main_launch = -1;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as spans nest, which is limited
int rf_place_span(struct rf_trace *trace, int position, int step_scope)
{
    if (position < 0)
        return step_scope;
    struct rf_span *span = &trace->spans[position];
    if (!span->is_placed || span->step_scope != step_scope) {
        rf_count_call(trace, span); /* one that outlasts a step is a call in each */
        const int parent = rf_place_span(trace, span->parent, step_scope);
        struct rf_scope scope = rf_scope_of(parent, span->kind, span->name);
        struct rf_error too_long; /* then its kernels are those of the span around it */
        scope.shapes = span->shapes;
        span->scope = -1;
        span->step_scope = step_scope;
        span->is_placed = true;
        rf_run_place_scope(trace->run, scope, &span->scope, &too_long);
    }
    return span->scope >= 0 ? span->scope : rf_place_span(trace, span->parent, step_scope);
}
