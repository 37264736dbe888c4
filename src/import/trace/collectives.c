/* A record for each launch of a communication kernel, with what the trace says of it. */
#include "import/trace/events.h"
#include "text/words.h"

static bool communicates(const struct rf_trace *trace, const struct rf_activity *activity)
{
    return activity->kernel >= 0 && trace->run->kernels[activity->kernel].role == RF_COMMUNICATES;
}

/* Its own, or the outermost span's: c10d's record knows more than the annotation within it. */
static int description_of(const struct rf_trace *trace, const struct rf_activity *activity)
{
    int found = -1;
    for (int span = activity->span; span >= 0; span = trace->spans[span].parent)
        found = trace->spans[span].collective >= 0 ? trace->spans[span].collective : found;
    return activity->collective >= 0 ? activity->collective : found;
}

static const char *name_of_range(const struct rf_trace *trace, int span)
{
    static const char prefix[] = "nccl:";
    while (span >= 0 && !rf_starts_with(trace->spans[span].name, prefix))
        span = trace->spans[span].parent;
    return span >= 0 ? trace->spans[span].name : NULL;
}

void rf_add_collective_launches(struct rf_trace *trace)
{
    static const struct rf_described_collective nothing = {
        .told = {.ranks = RF_UNKNOWN, .bytes = RF_UNKNOWN}};
    struct rf_run *run = trace->run;
    RF_EACH (activity, trace->activities, trace->activity_count)
        if (communicates(trace, activity) &&
            (activity->collective = description_of(trace, activity)) >= 0)
            trace->collectives[activity->collective].kernel_count++;
    RF_EACH (activity, trace->activities, trace->activity_count) {
        struct rf_collective *c = communicates(trace, activity) ? rf_run_add_collective(run) : NULL;
        if (!c)
            continue;
        const struct rf_described_collective *described =
            activity->collective >= 0 ? &trace->collectives[activity->collective] : &nothing;
        const struct rf_trace_collective *told = &described->told;
        *c = (struct rf_collective){
            .kernel = activity->kernel,
            .scope = activity->scope,
            .name = rf_arena_shared_text(
                &run->arena, told->name ? told->name : name_of_range(trace, activity->span)),
            .group = rf_arena_shared_text(&run->arena, told->group),
            .ranks = told->ranks >= 1 ? told->ranks : RF_UNKNOWN,
            /* Nothing tells how several kernels shared one call's buffer. */
            .bytes = told->bytes >= 0 && described->kernel_count == 1 ? told->bytes : RF_UNKNOWN,
            .start_unix_s = rf_trace_unix_s(trace, activity->start_ns),
            .seconds = (double)(activity->end_ns - activity->start_ns) / 1e9,
        };
    }
}
