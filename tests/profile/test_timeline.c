#include "profile/timeline.h"
#include "support/support.h"

static struct rf_arena arena;

SUITE(timeline);

static struct rf_slice total_of_slices(struct rf_timeline *timeline, uint64_t end_ns)
{
    struct rf_run *run = rf_run_new();
    rf_timeline_finish(timeline, end_ns, 0, run, 0);
    cr_assert_leq(run->slice_count, 128);
    struct rf_slice total = {0};
    for (const struct rf_slice *s = run->slices; s < run->slices + run->slice_count; s++) {
        total.seconds += s->seconds;
        total.kernels_s += s->kernels_s;
        total.filtered_s += s->filtered_s;
        total.exposed_communication_s += s->exposed_communication_s;
        total.copies_s += s->copies_s;
        total.counting_s += s->counting_s;
        total.communication_s += s->communication_s;
    }
    rf_run_free(run);
    rf_arena_free(&arena);
    return total;
}

Test(timeline, random_overlapping_spans_add_up_as_painting_each_millisecond_does)
{
    enum { TICKS = 5000, TICK_NS = 1000000 };
    for (unsigned seed = 1; seed <= 50; seed++) {
        unsigned state = seed;
        unsigned char painted[TICKS] = {0};
        struct rf_timeline *timeline = rf_timeline_new(&arena, TICK_NS);
        for (int i = 0; i < 200; i++) {
            const int occupant = rand_r(&state) % RF_OCCUPANT_COUNT;
            const int start = 1 + rand_r(&state) % (TICKS - 1);
            const int end = start + rand_r(&state) % 80;
            rf_timeline_add(timeline, occupant, (uint64_t)start * TICK_NS, (uint64_t)end * TICK_NS);
            for (int tick = start; tick < end && tick < TICKS; tick++)
                painted[tick] |= 1 << occupant;
        }
        double held_s[RF_OCCUPANT_COUNT] = {0};
        double communication_s = 0;
        for (int tick = 0; tick < TICKS; tick++) {
            if (painted[tick])
                held_s[__builtin_ctz(painted[tick])] += 1e-3;
            communication_s += painted[tick] & 1 << RF_BY_COMMUNICATION ? 1e-3 : 0;
        }
        const struct rf_slice total = total_of_slices(timeline, (uint64_t)TICKS * TICK_NS);
        const double found_s[] = {total.kernels_s, total.filtered_s, total.exposed_communication_s,
                                  total.copies_s, total.counting_s};
        for (int occupant = 0; occupant < RF_OCCUPANT_COUNT; occupant++)
            assert_near(found_s[occupant], held_s[occupant], 1e-9);
        assert_near(total.communication_s, communication_s, 1e-9);
        assert_near(total.seconds, 4.999, 1e-9);
    }
}

Test(timeline, a_span_that_comes_very_late_takes_only_idle_time)
{
    struct rf_timeline *timeline = rf_timeline_new(&arena, 0);
    for (uint64_t i = 1; i <= 1000000; i++)
        rf_timeline_add(timeline, RF_BY_KERNEL, 1000 * i, 1000 * i + 600);
    rf_timeline_add(timeline, RF_BY_COMMUNICATION, 1000, 1000001000);
    const struct rf_slice total = total_of_slices(timeline, 0);
    assert_near(total.seconds, 1, 1e-9);
    assert_near(total.kernels_s, 0.6, 1e-9);
    assert_near(total.exposed_communication_s, 0.4, 1e-9);
    assert_near(total.communication_s, 1, 1e-9);
}

Test(timeline, a_wild_timestamp_does_not_hang_it)
{
    struct rf_timeline *timeline = rf_timeline_new(&arena, 0);
    rf_timeline_add(timeline, RF_BY_KERNEL, 1000, 2000);
    rf_timeline_add(timeline, RF_BY_COPY, UINT64_MAX - 9, UINT64_MAX);
    assert_near(total_of_slices(timeline, 0).kernels_s, 1e-6, 1e-9);
}
