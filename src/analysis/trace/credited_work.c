#include "analysis/trace/credited_work.h"

#include "analysis/trace/operators.h"

/* Most kernels are a group of their own, which is judged already. `next` is the position, on the
 * kernel's device, of the first group that the kernels so far have not passed. */
static void judge_alone(struct rf_group *group, const struct rf_groups *groups,
                        const struct rf_roofs *roofs, const struct rf_kernel *k, size_t *next)
{
    group->kernel = NULL;
    while (rf_groups_get(groups, k->device, *next, group) && group->kernel < k)
        ++*next;
    *next += group->kernel == k;
    if (group->kernel == k && group->launches == k->launches && group->seconds == k->seconds.value)
        return;
    *group = rf_group_of(groups->run, (size_t)(k - groups->run->kernels));
    rf_settle_assumed_path(group, &roofs->spec);
    group->verdict = rf_judge(group, roofs);
}

struct rf_work_sum rf_work_of_group(const struct rf_group *group)
{
    const struct rf_verdict *verdict = &group->verdict;
    struct rf_work_sum sum = {.launches = rf_known_or(group->launches, 0),
                              .seconds = rf_known_or(group->seconds, 0)};
    if (!verdict->bound)
        return sum;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (!(verdict->upper_bounds & RF_PATH_BIT(path)))
            sum.ops += rf_known_or(rf_group_ops(group, path, NULL), 0);
    sum.known_s = rf_group_lacks_ops(group) ? 0 : sum.seconds;
    sum.judged_s = sum.seconds;
    sum.bytes = rf_group_bytes(group, RF_DRAM, NULL);
    sum.least_s = verdict->floor_s;
    sum.headroom_s = verdict->headroom_s;
    return sum;
}

enum rf_status rf_run_work_find(const struct rf_groups *groups, const struct rf_roofs *roofs,
                                struct rf_arena *arena, struct rf_run_work *out,
                                struct rf_error *err)
{
    const struct rf_run *run = groups->run;
    *out = (struct rf_run_work){.run = run, .scope_levels = rf_scope_levels(run, arena)};
    if (run->credits || run->scope_time_count > 0)
        out->kernels = rf_arena_alloc(arena, run->kernel_count * sizeof *out->kernels);
    size_t *next_groups = rf_arena_alloc(arena, run->device_count * sizeof *next_groups);
    RF_NEED_MEMORY(!arena->exhausted, err);
    if (run->credits)
        return rf_operators_find(roofs, arena, out, err);
    struct rf_group group;
    for (size_t i = 0; out->kernels && i < run->kernel_count; i++) {
        const struct rf_kernel *k = &run->kernels[i];
        out->kernels[i] = (struct rf_kernel_work){groups->kinds[i], -1, .mfu_path = RF_NO_PATH};
        if (k->is_probe)
            continue;
        judge_alone(&group, groups, &roofs[k->device], k, &next_groups[k->device]);
        out->kernels[i].sum = rf_work_of_group(&group);
    }
    return RF_OK;
}

double rf_credited_calls(const struct rf_run_work *work, const struct rf_scope_time *time)
{
    const bool is_own = work->run->scopes[time->scope].kind == RF_SCOPE_OPERATOR &&
                        work->scope_levels[time->scope] == work->run->credits[time->kernel].level;
    return is_own ? rf_known_or(time->calls, 0) : 0;
}

/* An operator's work goes by its calls, which is exact whichever kernels did it. */
static void credit_calls(const struct rf_run_work *work, const struct rf_scope_time *time,
                         struct rf_work_sum *sum)
{
    const struct rf_credit *credit = &work->run->credits[time->kernel];
    const double calls = rf_credited_calls(work, time);
    sum->ops = calls * credit->call_ops;
    sum->bytes = calls * rf_known_or(credit->call_bytes, 0);
}

struct rf_work_sum rf_work_of_scope_time(const struct rf_run_work *work,
                                         const struct rf_scope_time *time)
{
    const struct rf_kernel_work *kernel = &work->kernels[time->kernel];
    const struct rf_work_sum *all = &kernel->sum;
    const double share = rf_known_or(rf_ratio(time->launches, all->launches), 0);
    struct rf_work_sum sum = {
        .launches = time->launches,
        .seconds = time->seconds,
        .known_s = all->known_s > 0 ? time->seconds : 0,
        .judged_s = all->judged_s > 0 ? time->seconds : 0,
        .ops = share * all->ops,
        .bytes = share * all->bytes,
        .least_s = share * all->least_s,
    };
    const struct rf_credit *credits = work->run->credits;
    /* By time, so that a trace's scopes add up to its operators. */
    if (credits) {
        sum.least_s = rf_known_or(rf_ratio(sum.judged_s * all->least_s, all->judged_s), 0);
        sum.ceded_s = rf_known_or(rf_ratio(sum.seconds * all->ceded_s, all->seconds), 0);
    }
    if (credits && credits[time->kernel].basis != RF_STATED_PER_LAUNCH && !kernel->is_overstated)
        credit_calls(work, time, &sum);
    sum.headroom_s = fmax(sum.judged_s - sum.ceded_s - sum.least_s, 0);
    sum.peak_s = rf_known_or(rf_ratio(sum.ops, kernel->peak_ops_per_s), 0);
    return sum;
}
