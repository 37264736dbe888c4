/* Follows each lane, one process on one card, through time: what held it, and why it was idle. */
#include "import/trace/events.h"
#include "run/data_loading.h"
#include "run/scopes.h"

/* Where they overlap, the time goes to the first. */
enum holder { KERNEL, COMMUNICATION, COPY, HOLDER_COUNT };

struct gap_total {
    UT_hash_handle hh;
    int from_one;
};

struct lane {
    struct rf_trace *trace;
    struct gap_total *gaps;
    const struct rf_activity *last; /* of those that have begun, the one that ends last */
    int64_t busy_until_ns[HOLDER_COUNT];
    int64_t swept_ns;
    bool is_starting; /* in a trace with no steps, it has run no kernel yet */
    struct stretch {  /* that will be the next slice */
        int period;
        int64_t start_ns;
        int64_t held_ns[HOLDER_COUNT];
        int64_t communication_ns; /* hidden too */
    } open;
    struct rf_lost_lead lead;
};

static enum holder holder_of(const struct rf_run *run, const struct rf_activity *activity)
{
    if (activity->kernel < 0)
        return COPY;
    return run->kernels[activity->kernel].role == RF_COMMUNICATES ? COMMUNICATION : KERNEL;
}

/* Stops early where the card runs dry. */
static void sweep(struct lane *lane, int64_t to_ns)
{
    const int64_t from_ns = lane->swept_ns;
    for (int holder = 0; holder < HOLDER_COUNT; holder++) {
        const int64_t until_ns = MAX(lane->swept_ns, MIN(lane->busy_until_ns[holder], to_ns));
        lane->open.held_ns[holder] += until_ns - lane->swept_ns;
        lane->swept_ns = until_ns;
    }
    lane->open.communication_ns += MAX(MIN(lane->busy_until_ns[COMMUNICATION], to_ns) - from_ns, 0);
}

static void close_slice(struct lane *lane, int next_period)
{
    const struct stretch *open = &lane->open;
    struct rf_slice *slice = lane->swept_ns > open->start_ns || next_period < 0
                                 ? rf_run_add_slice(lane->trace->run)
                                 : NULL;
    if (slice)
        *slice = (struct rf_slice){
            .process = lane->last->run_process,
            .device = lane->last->device,
            .step = rf_scope_of_period(lane->trace, open->period),
            .start_unix_s = rf_trace_unix_s(lane->trace, open->start_ns),
            .seconds = (double)(lane->swept_ns - open->start_ns) / 1e9,
            .kernels_s = (double)open->held_ns[KERNEL] / 1e9,
            .exposed_communication_s = (double)open->held_ns[COMMUNICATION] / 1e9,
            .copies_s = (double)open->held_ns[COPY] / 1e9,
            .communication_s = (double)open->communication_ns / 1e9,
        };
    lane->open = (struct stretch){.period = next_period, .start_ns = lane->swept_ns};
}

/* Between two of autograd's nodes its thread is in no span, and the main thread only waits. */
static int backward_around(const struct lane *lane, const struct rf_activity *next)
{
    const bool goes_on = lane->last->call && lane->last->call->thread == next->call->thread;
    int span = goes_on ? next->span : -1;
    while (span >= 0 && lane->trace->spans[span].name != rf_backward_range)
        span = lane->trace->spans[span].parent;
    return span;
}

static int scope_of_late_host(const struct lane *lane, const struct rf_activity *next)
{
    struct rf_trace *trace = lane->trace;
    const struct rf_thread *thread = next->call->thread;
    const int64_t from_ns = lane->swept_ns;
    const int64_t to_ns = MIN(next->call->end_ns, next->start_ns);
    int span = rf_span_over_most(trace, thread, from_ns, to_ns);
    if (span < 0)
        span = backward_around(lane, next);
    if (span < 0)
        span = rf_span_over_most(trace, thread->main, from_ns, to_ns);
    int root = rf_scope_of_period(trace, lane->open.period);
    struct rf_error no_room;
    if (lane->is_starting)
        rf_run_place_scope(trace->run, rf_scope_of(-1, RF_SCOPE_RANGE, RF_BEFORE_KERNELS), &root,
                           &no_room);
    return rf_place_span(trace, span, root);
}

static int scope_of_launch(const struct lane *lane, const struct rf_activity *next)
{
    return next->period == lane->open.period
               ? next->scope
               : rf_place_span(lane->trace, next->span,
                               rf_scope_of_period(lane->trace, lane->open.period));
}

/* It is in the step whose slice holds it, whichever the host was in. */
static void add_gap(struct lane *lane, const struct rf_activity *next, int64_t owed_ns)
{
    struct rf_run *run = lane->trace->run;
    const bool is_late = next->call && next->call->end_ns > lane->swept_ns;
    const struct rf_blocking_call *blocking = owed_ns > 0 ? lane->lead.call : NULL;
    const struct rf_gap gap = {
        next->run_process,
        next->device,
        is_late ? RF_HOST_LATE : RF_QUEUED,
        is_late ? scope_of_late_host(lane, next) : scope_of_launch(lane, next),
        .blocked_by = blocking ? rf_arena_shared_text(&run->arena, blocking->name) : NULL,
        .blocked_in = blocking ? rf_place_blocking_call(lane->trace, blocking) : -1,
        .owed_s = blocking ? 0 : RF_UNKNOWN};
    const intptr_t key[] = {gap.cause, gap.scope, (intptr_t)gap.blocked_by, gap.blocked_in};
    struct gap_total *total = RF_ITEM_FOR(&lane->trace->arena, lane->gaps, key, sizeof key);
    struct rf_gap *added = total && !total->from_one ? rf_run_add_gap(run) : NULL;
    if (added) {
        *added = gap;
        total->from_one = (int)run->gap_count;
    }
    if (total && total->from_one) {
        run->gaps[total->from_one - 1].count++;
        run->gaps[total->from_one - 1].seconds += (double)(next->start_ns - lane->swept_ns) / 1e9;
        run->gaps[total->from_one - 1].owed_s += (double)owed_ns / 1e9;
    }
}

/* The card is on a step from the gap before its first work until the next step's work begins.
 * With no steps, what comes before the first kernel is a slice of its own. */
static void follow(struct lane *lane, const struct rf_activity *next)
{
    sweep(lane, next->start_ns);
    if (next->period > lane->open.period)
        close_slice(lane, next->period);
    const int64_t owed_ns = rf_spend_lost_lead(lane->trace, &lane->lead, next, lane->swept_ns);
    if (next->start_ns > lane->swept_ns && lane->trace->call_count > 0) /* or no cause is known */
        add_gap(lane, next, owed_ns);
    lane->swept_ns = next->start_ns;
    if (lane->is_starting && next->kernel >= 0 && lane->swept_ns > lane->open.start_ns)
        close_slice(lane, lane->open.period);
    lane->is_starting &= next->kernel < 0;
    int64_t *until_ns = &lane->busy_until_ns[holder_of(lane->trace->run, next)];
    *until_ns = MAX(*until_ns, next->end_ns);
    lane->last = next->end_ns >= lane->last->end_ns ? next : lane->last;
}

static int by_lane_and_start(const void *left, const void *right)
{
    const struct rf_activity *a = left;
    const struct rf_activity *b = right;
    RF_ORDER_BY(a->run_process, b->run_process);
    RF_ORDER_BY(a->device, b->device);
    RF_ORDER_BY(a->start_ns, b->start_ns);
    RF_ORDER_BY(a->correlation, b->correlation);
    return a->kernel - b->kernel;
}

/* When a process's cards began to wait for their first work, where that is worth counting. */
struct opening {
    int64_t start_ns;
    int period;  /* of that work */
    bool recurs; /* it is part of the job's loop, and no start-up */
};

/* Of a thread's fetches of data, the longest that ended by then, or NULL. */
static const struct rf_span *fetch_before(const struct rf_trace *trace,
                                          const struct rf_thread *thread, int64_t ns, bool *is_last)
{
    const struct rf_span *longest = NULL;
    *is_last = true;
    for (size_t i = 0; i < thread->span_count; i++) {
        const struct rf_span *span = &trace->spans[thread->first_span + i];
        if (!rf_is_named_for_loading(span->name))
            continue;
        *is_last &= span->start_ns <= ns;
        if (span->end_ns <= ns &&
            (!longest || span->end_ns - span->start_ns > longest->end_ns - longest->start_ns))
            longest = span;
    }
    return longest;
}

/* Of the process whose activities start at `from`. Its wait counts if it is over a quarter of its
 * step, or with no steps, if a fetch of data is that much of the whole. Work that did not start
 * soon after its launch was behind some that was not recorded, so the card was not waiting. */
static struct opening opening_of(const struct rf_trace *trace, const struct rf_activity *from)
{
    const struct rf_activity *end = trace->activities + trace->activity_count;
    const struct rf_activity *first = from;
    int64_t end_ns = from->end_ns;
    for (const struct rf_activity *a = from; a < end && a->run_process == from->run_process; a++) {
        first = a->start_ns < first->start_ns ? a : first;
        end_ns = MAX(end_ns, a->end_ns);
    }
    const struct opening none = {.start_ns = INT64_MAX};
    if (!first->call)
        return none;
    const int64_t launch_ns = MIN(first->call->end_ns, first->start_ns);
    struct opening opening = {launch_ns, first->period, .recurs = true};
    int64_t wait_ns = 0;
    if (rf_scope_of_period(trace, first->period) >= 0) {
        opening.start_ns = trace->steps[first->period / 2].start_ns;
        end_ns = trace->steps[first->period / 2].end_ns;
        wait_ns = launch_ns - opening.start_ns;
    } else if (trace->step_count == 0) {
        /* Where later fetches show their own cost, the first also starts the loader's workers. */
        const struct rf_span *fetch =
            fetch_before(trace, first->call->thread, launch_ns, &opening.recurs);
        opening.start_ns = fetch ? fetch->start_ns : launch_ns;
        wait_ns = fetch ? fetch->end_ns - fetch->start_ns : 0;
    }
    const bool counts =
        wait_ns > (end_ns - opening.start_ns) / 4 && first->start_ns - launch_ns < wait_ns / 4;
    return counts ? opening : none;
}

void rf_add_card_time(struct rf_trace *trace)
{
    struct rf_run *run = trace->run;
    if (trace->activity_count == 0)
        return;
    qsort(trace->activities, trace->activity_count, sizeof *trace->activities, by_lane_and_start);
    rf_share_overlaps(trace);
    rf_sort_blocking_calls(trace);
    const struct rf_activity *end = trace->activities + trace->activity_count;
    struct opening opening = {0};
    for (const struct rf_activity *next = trace->activities; next < end;) {
        if (next == trace->activities || next->run_process != next[-1].run_process)
            opening = opening_of(trace, next);
        const bool waits = opening.start_ns < next->start_ns && opening.period == next->period;
        const int64_t start_ns = waits ? opening.start_ns : next->start_ns;
        struct lane lane = {trace,
                            .last = next,
                            .busy_until_ns = {start_ns, start_ns, start_ns},
                            .swept_ns = start_ns,
                            .is_starting = trace->step_count == 0 && !(waits && opening.recurs),
                            .open = {.period = -1, .start_ns = start_ns}};
        for (; next < end && next->run_process == lane.last->run_process &&
               next->device == lane.last->device;
             next++)
            follow(&lane, next);
        sweep(&lane, lane.last->end_ns);
        close_slice(&lane, -1);
        run->wall_s = fmax(run->wall_s, (double)(lane.swept_ns - start_ns) / 1e9);
        HASH_CLEAR(hh, lane.gaps);
    }
}
