#include "analysis/ranges.h"

#include "analysis/attribute/stated_work.h"
#include "run/scopes.h"

/* What one kernel's scopes share among them, by their launches. */
struct work {
    struct rf_group group;
    double ops[RF_PATH_COUNT];
    bool lacks_ops;
};

/* Most kernels are a group of their own, which is judged already. `next` is the position, on the
 * kernel's device, of the first group that the kernels so far have not passed. */
static void judge_kernel(struct work *work, const struct rf_groups *groups,
                         const struct rf_roofs *roofs, const struct rf_kernel *k, size_t *next)
{
    struct rf_group *group = &work->group;
    while (rf_groups_get(groups, k->device, *next, group) && group->kernel < k)
        ++*next;
    *next += group->kernel == k;
    if (group->kernel != k || group->launches != k->launches ||
        group->seconds != k->seconds.value) {
        *group = rf_group_of(groups->run, (size_t)(k - groups->run->kernels));
        rf_settle_assumed_path(group, &roofs->spec);
        group->verdict = rf_judge(group, roofs);
    }
    work->lacks_ops = rf_group_lacks_ops(group);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        work->ops[path] = group->verdict.upper_bounds & RF_PATH_BIT(path)
                              ? 0
                              : rf_known_or(rf_group_ops(group, path, NULL), 0);
}

static void add_share(struct rf_range_totals *range, const struct work *work,
                      const struct rf_scope_time *time)
{
    range->path = ""; /* until it is worked out */
    range->launches += time->launches;
    range->seconds += time->seconds;
    if (!work->group.verdict.bound)
        return;
    const double share = time->launches / work->group.launches;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        range->ops += share * work->ops[path];
    range->lacks_ops |= work->lacks_ops;
    range->judged_s += time->seconds;
    range->dram_bytes += share * rf_group_bytes(&work->group, RF_DRAM, NULL);
    range->floor_s += share * work->group.verdict.floor_s;
    range->headroom_s += fmax(time->seconds - share * work->group.verdict.floor_s, 0);
}

static void conclude(struct rf_range_totals *range, double all_s, struct rf_arena *arena)
{
    range->pct_of_time = rf_percent(range->seconds, all_s);
    range->pct_of_roof = rf_percent(range->floor_s, range->judged_s);
    if (range->judged_s == 0)
        range->judged_s = range->ops = range->dram_bytes = range->headroom_s = RF_UNKNOWN;
    if (range->lacks_ops && range->ops == 0)
        range->ops = RF_UNKNOWN;
    if (range->lacks_ops && range->ops > 0)
        rf_notes_add(arena, &range->notes,
                     "some of its kernels' operations were not counted, so there were more");
    if (range->judged_s < 0.99 * range->seconds)
        rf_notes_add(arena, &range->notes,
                     "its work and roof leave out kernels that have no verdict");
}

static int by_time(const void *left, const void *right)
{
    const struct rf_range_totals *a = left;
    const struct rf_range_totals *b = right;
    return a->seconds == b->seconds ? strcmp(a->path, b->path) : (a->seconds < b->seconds ? 1 : -1);
}

const struct rf_range_totals *rf_ranges_add_up(const struct rf_groups *groups,
                                               const struct rf_roofs *roofs, struct rf_arena *arena,
                                               size_t *count)
{
    const struct rf_run *run = groups->run;
    struct rf_range_totals *ranges = rf_arena_alloc(arena, run->scope_count * sizeof *ranges);
    size_t *next_groups = rf_arena_alloc(arena, run->device_count * sizeof *next_groups);
    struct work work = {0};
    *count = 0;
    for (size_t i = 0; !arena->exhausted && i < run->scope_time_count; i++) {
        const struct rf_scope_time *time = &run->scope_times[i];
        const struct rf_kernel *k = &run->kernels[time->kernel];
        if (work.group.kernel != k)
            judge_kernel(&work, groups, &roofs[k->device], k, &next_groups[k->device]);
        for (int scope = time->scope; scope >= 0; scope = run->scopes[scope].parent)
            add_share(&ranges[scope], &work, time);
    }
    for (int scope = 0; ranges && scope < (int)run->scope_count; scope++) {
        if (!ranges[scope].path || run->scopes[scope].kind != RF_SCOPE_RANGE)
            continue;
        char path[RF_SCOPE_PATH_BYTES];
        const char *kept = rf_arena_text(arena, rf_scope_path(run, scope, path));
        struct rf_range_totals *range = &ranges[(*count)++];
        *range = ranges[scope];
        range->path = kept ? kept : "";
        conclude(range, groups->seconds, arena);
    }
    if (ranges)
        qsort(ranges, *count, sizeof *ranges, by_time);
    return ranges;
}
