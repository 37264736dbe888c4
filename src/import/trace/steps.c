/* A step holds whatever its process launched while it lasted, on any thread. */
#include <fnmatch.h>

#include "import/trace/events.h"
#include "run/scopes.h"

static bool is_profiler_step(const struct rf_span *span)
{
    return span->name[0] == 'P' && fnmatch("ProfilerStep#+([0-9])", span->name, FNM_EXTMATCH) == 0;
}

static bool is_own_step(const struct rf_span *span)
{
    enum { LONGEST_NAME = 40 }; /* which also bounds the pattern's search */
    return span->kind == RF_SCOPE_RANGE && strlen(span->name) <= LONGEST_NAME &&
           fnmatch("?(train?(ing)[ _])@(step|iter|iteration)*([ _#:=-])+([0-9])", span->name,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int by_process_and_start(const void *left, const void *right)
{
    const struct rf_traced_step *a = left;
    const struct rf_traced_step *b = right;
    RF_ORDER_BY(a->process, b->process);
    RF_ORDER_BY(a->start_ns, b->start_ns);
    return strcmp(a->name, b->name);
}

static void take_steps(struct rf_trace *trace, bool (*is_step)(const struct rf_span *))
{
    size_t kept = 0;
    RF_EACH (span, trace->spans, trace->span_count) {
        if (!is_step(span)) {
            trace->spans[kept++] = *span;
            continue;
        }
        struct rf_thread *thread = trace->threads[span->thread];
        thread->has_steps = true;
        RF_REPUSH(&trace->arena, trace->steps, trace->step_count,
                  (struct rf_traced_step){thread->process, span->start_ns, span->end_ns, span->name,
                                          .scope = -1});
    }
    trace->span_count = kept;
}

void rf_find_steps(struct rf_trace *trace)
{
    take_steps(trace, is_profiler_step);
    if (trace->step_count == 0)
        take_steps(trace, is_own_step);
    if (trace->step_count > 0)
        qsort(trace->steps, trace->step_count, sizeof *trace->steps, by_process_and_start);
    RF_EACH (step, trace->steps, trace->step_count) {
        struct rf_scope scope = rf_scope_of(-1, RF_SCOPE_STEP, step->name);
        struct rf_error no_room;
        scope.start_unix_s = rf_trace_unix_s(trace, step->start_ns);
        scope.seconds = (double)(step->end_ns - step->start_ns) / 1e9;
        rf_run_place_scope(trace->run, scope, &step->scope, &no_room);
    }
}

int rf_period_at(const struct rf_trace *trace, int64_t process, int64_t ns)
{
    size_t begun = 0;
    for (size_t most = trace->step_count; begun < most;) {
        const size_t middle = (begun + most) / 2;
        const struct rf_traced_step *step = &trace->steps[middle];
        if (step->process < process || (step->process == process && step->start_ns <= ns))
            begun = middle + 1;
        else
            most = middle;
    }
    const struct rf_traced_step *last = begun > 0 ? &trace->steps[begun - 1] : NULL;
    return 2 * (int)begun - (last && last->process == process && ns <= last->end_ns);
}
