#include "analysis/lanes.h"

#include "base/stats.h"

enum { MOST_RANKS = 1 << 20 };

struct ranked_lane {
    double rank;
    const struct rf_lane *lane;
};

struct main_lanes {
    struct ranked_lane *items;
    size_t count;
    double *values; /* room for one each */
};

static int by_rank_and_work(const void *left, const void *right)
{
    const struct ranked_lane *a = left;
    const struct ranked_lane *b = right;
    const double lead = a->rank != b->rank
                            ? a->rank - b->rank
                            : rf_lane_kernels_s(b->lane) - rf_lane_kernels_s(a->lane);
    return (lead > 0) - (lead < 0);
}

/* A rank may leave a context on a card that it hardly uses. */
static void list_main_lanes(const struct rf_run *run, const struct rf_lanes *lanes,
                            struct main_lanes *out)
{
    struct ranked_lane *all = out->items;
    size_t count = 0;
    RF_EACH (lane, lanes->items, lanes->count)
        if (rf_is_known(run->processes[lane->process].rank))
            all[count++] = (struct ranked_lane){run->processes[lane->process].rank, lane};
    qsort(all, count, sizeof *all, by_rank_and_work);
    for (size_t i = 0; i < count; i++) {
        const struct ranked_lane *kept = out->count > 0 ? &all[out->count - 1] : NULL;
        if (!kept || kept->rank != all[i].rank || by_rank_and_work(kept, &all[i]) == 0)
            all[out->count++] = all[i];
    }
}

struct extreme {
    const struct rf_lane *lane;
    double value;
    double others; /* their median; unknown if there are none */
};

/* The lane with the most, or with a `sign` of -1 the least. */
static struct extreme extreme_of(const struct main_lanes *lanes,
                                 double (*measure)(const struct rf_lane *), double sign)
{
    struct extreme found = {NULL, RF_UNKNOWN, RF_UNKNOWN};
    size_t count = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        const double value = measure(lanes->items[i].lane);
        if (!rf_is_known(value))
            continue;
        lanes->values[count++] = sign * value;
        if (!(sign * value < sign * found.value))
            found = (struct extreme){lanes->items[i].lane, value, RF_UNKNOWN};
    }
    rf_sort_ascending(lanes->values, count);
    if (count >= 2)
        found.others = sign * rf_quantile(lanes->values, count - 1, 0.5);
    return found;
}

static double communication_share(const struct rf_lane *lane)
{
    return rf_ratio(lane->communication_s, lane->wall_s);
}

static void find_straggler(struct rf_ranks *ranks, const struct main_lanes *lanes,
                           bool is_all_disturbed)
{
    const double ordinary_spread = 0.05;
    const struct extreme slowest = extreme_of(lanes, rf_lane_kernels_s, 1);
    /* The last to reach a collective is the one that does not wait in it. */
    const struct extreme latest = extreme_of(lanes, communication_share, -1);
    if (slowest.value > (1 + ordinary_spread) * slowest.others && slowest.others > 0) {
        ranks->straggler = slowest.lane;
        ranks->why = rf_phrase("its kernels took %.0f%% longer than the other ranks' median",
                               100 * (slowest.value / slowest.others - 1));
    } else if (!is_all_disturbed && latest.value < latest.others - ordinary_spread) {
        ranks->straggler = latest.lane;
        ranks->why = rf_phrase("the others wait for it, spending %.0f%% of their time in "
                               "communication against its %.0f%%",
                               100 * latest.others, 100 * latest.value);
    }
}

static void list_silent(struct rf_ranks *ranks, const bool *is_heard)
{
    for (size_t first = 0; first < ranks->count; first++) {
        if (is_heard[first])
            continue;
        size_t last = first;
        while (last + 1 < ranks->count && !is_heard[last + 1])
            last++;
        RF_APPEND(ranks->silent, ", ",
                  rf_phrase(last > first ? "%zu-%zu" : "%zu", first, last).text);
        first = last;
    }
}

struct rf_ranks rf_ranks_of(const struct rf_run *run, const struct rf_lanes *lanes,
                            bool is_one_task, struct rf_arena *arena)
{
    struct rf_ranks ranks = {0};
    for (size_t i = 0; i < run->process_count; i++)
        ranks.count = (size_t)fmin(fmax((double)ranks.count, run->processes[i].ranks), MOST_RANKS);
    bool *is_heard = rf_arena_alloc(arena, ranks.count * sizeof *is_heard);
    struct main_lanes heard = {rf_arena_alloc(arena, lanes->count * sizeof *heard.items), 0,
                               rf_arena_alloc(arena, lanes->count * sizeof *heard.values)};
    if (arena->exhausted)
        return ranks;
    list_main_lanes(run, lanes, &heard);
    find_straggler(&ranks, &heard, lanes->is_all_disturbed);
    for (size_t i = 0; i < heard.count && heard.items[i].rank < (double)ranks.count; i++)
        is_heard[(size_t)heard.items[i].rank] = true;
    for (size_t rank = 0; is_one_task && rank < ranks.count; rank++)
        is_heard[rank] |= (double)rank != run->processes[0].rank;
    list_silent(&ranks, is_heard);
    return ranks;
}
