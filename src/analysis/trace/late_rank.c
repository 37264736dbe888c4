#include "analysis/trace/late_rank.h"

/* How much later than the typical other rank a lane reached its collectives. */
struct lateness {
    double sum_s;
    double latest_s;
    double earliest_s;
};

static void add_meeting(const struct rf_collective_call *calls, struct lateness *by_lane)
{
    const size_t middle = calls->meeting_size / 2;
    for (size_t i = 0; i < calls->meeting_size; i++) {
        const double late_s = calls[i < middle ? middle : middle - 1].seconds - calls[i].seconds;
        struct lateness *lane = &by_lane[calls[i].lane];
        *lane = (struct lateness){lane->sum_s + late_s, fmax(lane->latest_s, late_s),
                                  fmin(lane->earliest_s, late_s)};
    }
}

/* Once is no habit: the ranks' profilers start at different times, and one rank saves the model. */
static double habitual_s(const struct lateness *lateness)
{
    return lateness->sum_s - lateness->latest_s - lateness->earliest_s;
}

static void add_evidence(const struct rf_collective_call *calls, int late_lane,
                         struct rf_collectives *out)
{
    const struct rf_collective_call *late = NULL;
    RF_EACH (call, calls, calls->meeting_size) {
        if (call->lane == late_lane)
            late = call;
        if (!late)
            continue;
        const double wait_s = call->seconds - late->seconds;
        out->by_lane[call->lane].for_late_s += wait_s;
        out->total.for_late_s += wait_s;
        if (wait_s > out->late.example_waiter_s - out->late.example_late_s) {
            out->late.example = call->kind->name;
            out->late.example_bytes = call->record->bytes;
            out->late.example_waiter_s = call->seconds;
            out->late.example_late_s = late->seconds;
        }
    }
}

void rf_find_late_rank(const struct rf_collective_call *calls, size_t count,
                       const struct rf_lanes *lanes, struct rf_arena *arena,
                       struct rf_collectives *out)
{
    const double least_share = 0.05; /* of its wall time */
    const double nearly = 0.8;
    struct lateness *by_lane = rf_arena_alloc(arena, (lanes->count + 1) * sizeof *by_lane);
    if (!by_lane || lanes->count == 0)
        return;
    for (size_t i = 0; i < count; i += calls[i].meeting_size)
        if (calls[i].meeting >= 0)
            add_meeting(&calls[i], by_lane);
    size_t late = 0;
    for (size_t i = 0; i < lanes->count; i++)
        if (habitual_s(&by_lane[i]) > habitual_s(&by_lane[late]))
            late = i;
    /* Waiting that the others hide behind their own work costs nothing. */
    double exposed_s = 0;
    RF_EACH (lane, lanes->items, lanes->count)
        if (lane != &lanes->items[late])
            exposed_s = fmax(exposed_s, lane->parts_s[RF_EXPOSED_COMMUNICATION]);
    if (!(fmin(habitual_s(&by_lane[late]), exposed_s) > least_share * lanes->items[late].wall_s))
        return;

    for (size_t i = 0; i < count; i += calls[i].meeting_size)
        add_evidence(&calls[i], (int)late, out);
    size_t waiter = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        out->late.as_late_count +=
            i != late && habitual_s(&by_lane[i]) >= nearly * habitual_s(&by_lane[late]);
        if (out->by_lane[i].for_late_s > out->by_lane[waiter].for_late_s)
            waiter = i;
    }
    out->late.lane = &lanes->items[late];
    out->late.waiter = &lanes->items[waiter];
}
