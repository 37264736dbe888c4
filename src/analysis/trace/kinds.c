#include "analysis/trace/kinds.h"

static void add_groups(struct rf_kinds *kinds, const struct rf_groups *groups)
{
    struct rf_group group;
    for (int device = 0; device < (int)groups->run->device_count; device++) {
        for (size_t i = 0; rf_groups_get(groups, device, i, &group); i++) {
            const struct rf_work_sum sum = rf_work_of_group(&group);
            rf_work_sum_add(&kinds->items[rf_kind_of_group(groups, &group)].sum, &sum);
        }
    }
}

struct rf_kinds rf_kinds_of(const struct rf_groups *groups, const struct rf_run_work *work)
{
    struct rf_kinds kinds = {0};
    if (work && work->kernels)
        RF_EACH (kernel, work->kernels, groups->run->kernel_count)
            rf_work_sum_add(&kinds.items[kernel->kind].sum, &kernel->sum);
    else
        add_groups(&kinds, groups);
    RF_EACH (item, kinds.items, RF_WORK_KIND_COUNT)
        rf_work_sum_add(&kinds.all, &item->sum);
    for (int kind = 0; kind < RF_WORK_KIND_COUNT; kind++) {
        const struct rf_work_sum sum = kinds.items[kind].sum;
        kinds.items[kind] = (struct rf_kind_totals){
            .kind = kind,
            .sum = sum,
            .pct_of_time = rf_percent(sum.seconds, kinds.all.seconds),
            .ops = rf_work_sum_ops(&sum),
            .bytes = rf_work_sum_bytes(&sum),
            .headroom_s = rf_work_sum_headroom_s(&sum),
            .pct_of_roof = rf_work_sum_pct_of_roof(&sum),
            .unknown_s = kind == RF_COMMUNICATION_WORK ? 0 : fmax(sum.seconds - sum.known_s, 0),
        };
    }
    return kinds;
}
