#include "analysis/ranges.h"

#include "run/scopes.h"

static struct rf_range_totals conclude(const struct rf_work_sum *sum, double all_s,
                                       struct rf_arena *arena)
{
    const bool is_judged = sum->judged_s > 0;
    const bool lacks_ops = sum->known_s < sum->judged_s;
    struct rf_range_totals range = {
        .launches = sum->launches,
        .seconds = sum->seconds,
        .pct_of_time = rf_percent(sum->seconds, all_s),
        .judged_s = is_judged ? sum->judged_s : RF_UNKNOWN,
        .ops = is_judged && !lacks_ops ? sum->ops : rf_work_sum_ops(sum),
        .dram_bytes = is_judged ? sum->bytes : RF_UNKNOWN,
        .pct_of_roof = rf_percent(sum->least_s, sum->judged_s),
        .headroom_s = rf_work_sum_headroom_s(sum),
    };
    if (lacks_ops && range.ops > 0)
        rf_notes_add(arena, &range.notes,
                     "some of its kernels' operations were not counted, so there were more");
    if (range.judged_s < 0.99 * range.seconds)
        rf_notes_add(arena, &range.notes,
                     "its work and roof leave out kernels that have no verdict");
    return range;
}

static int by_time(const void *left, const void *right)
{
    const struct rf_range_totals *a = left;
    const struct rf_range_totals *b = right;
    return a->seconds == b->seconds ? strcmp(a->path, b->path) : (a->seconds < b->seconds ? 1 : -1);
}

const struct rf_range_totals *rf_ranges_add_up(const struct rf_run_work *work, double all_s,
                                               struct rf_arena *arena, size_t *count)
{
    const struct rf_run *run = work->run;
    struct rf_work_sum *sums = rf_arena_alloc(arena, run->scope_count * sizeof *sums);
    struct rf_range_totals *ranges = rf_arena_alloc(arena, run->scope_count * sizeof *ranges);
    *count = 0;
    if (!sums || !ranges)
        return NULL;
    RF_EACH (time, run->scope_times, run->scope_time_count) {
        const struct rf_work_sum sum = rf_work_of_scope_time(work, time);
        for (int scope = time->scope; scope >= 0; scope = run->scopes[scope].parent)
            rf_work_sum_add(&sums[scope], &sum);
    }
    for (int scope = 0; scope < (int)run->scope_count; scope++) {
        if ((sums[scope].launches == 0 && sums[scope].seconds == 0) ||
            run->scopes[scope].kind != RF_SCOPE_RANGE)
            continue;
        char path[RF_SCOPE_PATH_BYTES];
        const char *kept = rf_arena_text(arena, rf_scope_path(run, scope, path));
        ranges[*count] = conclude(&sums[scope], all_s, arena);
        ranges[(*count)++].path = kept ? kept : "";
    }
    qsort(ranges, *count, sizeof *ranges, by_time);
    return ranges;
}
