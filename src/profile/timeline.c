#include "profile/timeline.h"

#include <sys/param.h>

/* A span is swept once half of MOST_WAITING later ones have come. */
enum { MOST_WAITING = 1 << 18, MOST_SLICES = 128, FIRST_SLICE_NS = 1000000 };

/* The year 2116. A wild timestamp stops here, so that no slice's edge overflows. */
static const uint64_t latest_ns = (uint64_t)1 << 62;

struct span {
    uint64_t start_ns;
    uint64_t end_ns;
    enum rf_occupant occupant;
};

struct slice {
    uint64_t held_ns[RF_OCCUPANT_COUNT];
    uint64_t communication_ns; /* hidden too */
};

struct rf_timeline {
    struct rf_arena *arena;
    struct span *waiting;
    size_t waiting_count;
    uint64_t start_ns;
    uint64_t swept_ns;
    uint64_t busy_until_ns[RF_OCCUPANT_COUNT];
    uint64_t slice_ns;
    struct slice slices[MOST_SLICES];
};

struct rf_timeline *rf_timeline_new(struct rf_arena *arena, uint64_t start_ns)
{
    struct rf_timeline *t = rf_arena_alloc(arena, sizeof *t);
    if (t) {
        t->arena = arena;
        t->start_ns = t->swept_ns = MIN(start_ns, latest_ns);
        t->slice_ns = FIRST_SLICE_NS;
    }
    return t;
}

static void widen_slices(struct rf_timeline *t)
{
    for (size_t i = 0; i < MOST_SLICES / 2; i++) {
        struct slice both = t->slices[2 * i];
        const struct slice *second = &t->slices[2 * i + 1];
        for (int occupant = 0; occupant < RF_OCCUPANT_COUNT; occupant++)
            both.held_ns[occupant] += second->held_ns[occupant];
        both.communication_ns += second->communication_ns;
        t->slices[i] = both;
    }
    memset(&t->slices[MOST_SLICES / 2], 0, sizeof t->slices / 2);
    t->slice_ns *= 2;
}

static uint64_t slice_start_ns(const struct rf_timeline *t, size_t index)
{
    return t->start_ns + index * t->slice_ns;
}

/* Every span that has been swept started already, so each occupant is busy from here to its end. */
static void advance(struct rf_timeline *t, uint64_t to_ns)
{
    while (to_ns > t->swept_ns && (to_ns - 1 - t->start_ns) / t->slice_ns >= MOST_SLICES)
        widen_slices(t);
    while (t->swept_ns < to_ns) {
        const size_t index = (t->swept_ns - t->start_ns) / t->slice_ns;
        const uint64_t stop_ns = MIN(to_ns, slice_start_ns(t, index + 1));
        struct slice *slice = &t->slices[index];
        uint64_t taken_ns = t->swept_ns;
        for (int occupant = 0; occupant < RF_OCCUPANT_COUNT; occupant++) {
            const uint64_t until_ns = MAX(taken_ns, MIN(t->busy_until_ns[occupant], stop_ns));
            slice->held_ns[occupant] += until_ns - taken_ns;
            taken_ns = until_ns;
        }
        slice->communication_ns +=
            MAX(t->swept_ns, MIN(t->busy_until_ns[RF_BY_COMMUNICATION], stop_ns)) - t->swept_ns;
        t->swept_ns = stop_ns;
    }
}

/* What it overlapped is forgotten, so it takes what idle time its slices have. */
static void add_late(struct rf_timeline *t, const struct span *span)
{
    const uint64_t end_ns = MIN(span->end_ns, t->swept_ns);
    for (uint64_t at_ns = MAX(span->start_ns, t->start_ns); at_ns < end_ns;) {
        const size_t index = (at_ns - t->start_ns) / t->slice_ns;
        struct slice *slice = &t->slices[index];
        const uint64_t slice_end_ns = MIN(slice_start_ns(t, index + 1), t->swept_ns);
        const uint64_t length_ns = MIN(end_ns, slice_end_ns) - at_ns;
        uint64_t idle_ns = slice_end_ns - slice_start_ns(t, index);
        for (int occupant = 0; occupant < RF_OCCUPANT_COUNT; occupant++)
            idle_ns -= slice->held_ns[occupant];
        slice->held_ns[span->occupant] += MIN(length_ns, idle_ns);
        slice->communication_ns += span->occupant == RF_BY_COMMUNICATION ? length_ns : 0;
        at_ns += length_ns;
    }
}

static int by_start(const void *a, const void *b)
{
    return RF_COMPARE(((const struct span *)a)->start_ns, ((const struct span *)b)->start_ns);
}

static void sweep(struct rf_timeline *t, size_t count, uint64_t limit_ns)
{
    if (count == 0)
        return;
    qsort(t->waiting, t->waiting_count, sizeof *t->waiting, by_start);
    if (t->start_ns == 0)
        t->start_ns = t->swept_ns = t->waiting[0].start_ns;
    RF_EACH (span, t->waiting, count) {
        if (span->start_ns < t->swept_ns)
            add_late(t, span);
        advance(t, MIN(span->start_ns, limit_ns));
        t->busy_until_ns[span->occupant] = MAX(t->busy_until_ns[span->occupant], span->end_ns);
    }
    t->waiting_count -= count;
    memmove(t->waiting, t->waiting + count, t->waiting_count * sizeof *t->waiting);
}

bool rf_timeline_add(struct rf_timeline *t, enum rf_occupant occupant, uint64_t start_ns,
                     uint64_t end_ns)
{
    if (t->waiting_count == MOST_WAITING)
        sweep(t, MOST_WAITING / 2, UINT64_MAX);
    const struct span span = {MIN(start_ns, latest_ns), MIN(end_ns, latest_ns), occupant};
    return RF_REPUSH(t->arena, t->waiting, t->waiting_count, span);
}

void rf_timeline_finish(struct rf_timeline *t, uint64_t end_ns, int64_t to_unix_ns,
                        struct rf_run *run, int device)
{
    end_ns = MIN(end_ns, latest_ns);
    sweep(t, t->waiting_count, end_ns ? end_ns : UINT64_MAX);
    const bool ends_with_last_span = end_ns == 0;
    for (int occupant = 0; ends_with_last_span && occupant < RF_OCCUPANT_COUNT; occupant++)
        end_ns = MAX(end_ns, t->busy_until_ns[occupant]);
    advance(t, end_ns);

    for (size_t i = 0; i < MOST_SLICES && slice_start_ns(t, i) < t->swept_ns; i++) {
        const uint64_t start_ns = slice_start_ns(t, i);
        const uint64_t *held_ns = t->slices[i].held_ns;
        struct rf_slice *slice = rf_run_add_slice(run);
        if (!slice)
            return;
        *slice = (struct rf_slice){
            .device = device,
            .step = -1,
            .start_unix_s = (double)(start_ns + (uint64_t)to_unix_ns) / 1e9,
            .seconds = (double)MIN(t->slice_ns, t->swept_ns - start_ns) / 1e9,
            .kernels_s = (double)held_ns[RF_BY_KERNEL] / 1e9,
            .filtered_s = (double)held_ns[RF_BY_FILTERED] / 1e9,
            .exposed_communication_s = (double)held_ns[RF_BY_COMMUNICATION] / 1e9,
            .copies_s = (double)held_ns[RF_BY_COPY] / 1e9,
            .counting_s = (double)held_ns[RF_BY_COUNTING] / 1e9,
            .communication_s = (double)t->slices[i].communication_ns / 1e9,
        };
    }
}
