/* Computing kernels that run at once in a lane have equal shares of each instant. */
#include "import/trace/events.h"

struct edge {
    int64_t ns;
    int kernel;
    int change; /* in the number that run */
};

static int by_time(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    RF_ORDER_BY(a->ns, b->ns);
    RF_ORDER_BY(a->change, b->change);
    return a->kernel - b->kernel;
}

static bool computes(const struct rf_run *run, const struct rf_activity *activity)
{
    return activity->kernel >= 0 && run->kernels[activity->kernel].role == RF_COMPUTES &&
           activity->end_ns > activity->start_ns;
}

/* Returns where the activities end whose kernels follow `first` with no break. */
static const struct rf_activity *end_of_chain(const struct rf_trace *trace,
                                              const struct rf_activity *first)
{
    const struct rf_activity *end = trace->activities + trace->activity_count;
    const struct rf_activity *next = first + 1;
    for (int64_t until_ns = first->end_ns;
         next < end && next->run_process == first->run_process && next->device == first->device &&
         next->start_ns < until_ns;
         next++)
        until_ns = computes(trace->run, next) ? MAX(until_ns, next->end_ns) : until_ns;
    return next;
}

static void share_chain(struct rf_run *run, const struct rf_activity *chain, size_t length,
                        struct edge *edges)
{
    size_t count = 0;
    RF_EACH (activity, chain, length)
        if (computes(run, activity)) {
            edges[count++] = (struct edge){activity->start_ns, activity->kernel, 1};
            edges[count++] = (struct edge){activity->end_ns, activity->kernel, -1};
        }
    if (count <= 2)
        return;
    qsort(edges, count, sizeof *edges, by_time);
    double ceded_s = 0; /* so far, by a kernel that would have run all along */
    int running = 0;
    RF_EACH (edge, edges, count) {
        if (running > 1)
            ceded_s += (double)(edge->ns - edge[-1].ns) / 1e9 * (running - 1) / running;
        running += edge->change;
        struct rf_kernel *k = &run->kernels[edge->kernel];
        k->ceded_s = rf_known_or(k->ceded_s, 0) - edge->change * ceded_s;
    }
}

void rf_share_overlaps(struct rf_trace *trace)
{
    const struct rf_activity *end = trace->activities + trace->activity_count;
    struct edge *edges = NULL;
    size_t room = 0;
    for (const struct rf_activity *first = trace->activities; first < end;) {
        const size_t length =
            computes(trace->run, first) ? (size_t)(end_of_chain(trace, first) - first) : 1;
        if (2 * length > room) {
            room = MAX(2 * length, 2 * room);
            edges = rf_arena_alloc(&trace->arena, room * sizeof *edges);
        }
        if (!edges)
            return;
        share_chain(trace->run, first, length, edges);
        first += length;
    }
}
