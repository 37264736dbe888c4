#include "analysis/savings.h"

void rf_savings_add(struct rf_arena *arena, struct rf_savings *savings,
                    const struct rf_advice *advice, const struct rf_kernel *kernel, const char *run,
                    double all_s)
{
    if (advice->kind == RF_NO_ADVICE || !(advice->saving_s > 0))
        return;
    const struct rf_saving saving = {
        .kernel_id = kernel ? kernel->id : RF_UNKNOWN,
        .kernel = rf_arena_shared_text(arena, kernel ? kernel->name : NULL),
        .run = rf_arena_shared_text(arena, run),
        .advice = rf_arena_shared_text(arena, advice->text),
        .saving_s = advice->saving_s,
        .pct_of_time = rf_percent(advice->saving_s, all_s),
        .kind = advice->kind,
        .order = (unsigned)savings->count,
    };
    RF_REPUSH(arena, savings->items, savings->count, saving);
}

static int by_saving(const void *left, const void *right)
{
    const struct rf_saving *a = left;
    const struct rf_saving *b = right;
    if (a->saving_s != b->saving_s)
        return a->saving_s < b->saving_s ? 1 : -1;
    return RF_COMPARE(a->order, b->order);
}

void rf_savings_rank(struct rf_savings *savings)
{
    if (savings->count > 1)
        qsort(savings->items, savings->count, sizeof *savings->items, by_saving);
}
