#include "analysis/savings.h"

void rf_savings_keep(struct rf_arena *arena, struct rf_savings *savings, struct rf_saving saving)
{
    saving.kernel = rf_arena_shared_text(arena, saving.kernel);
    saving.run = rf_arena_shared_text(arena, saving.run);
    saving.advice = rf_arena_shared_text(arena, saving.advice);
    struct rf_trace_saving *of_trace =
        saving.of_trace ? rf_arena_alloc(arena, sizeof *of_trace) : NULL;
    if (of_trace) {
        *of_trace = *saving.of_trace;
        of_trace->evidence = rf_arena_shared_text(arena, of_trace->evidence);
    }
    saving.of_trace = of_trace;
    saving.order = (unsigned)savings->count;
    RF_REPUSH(arena, savings->items, savings->count, saving);
}

void rf_savings_add(struct rf_arena *arena, struct rf_savings *savings,
                    const struct rf_advice *advice, const struct rf_kernel *kernel, const char *run,
                    double all_s)
{
    if (advice->kind == RF_NO_ADVICE || !(advice->saving_s > 0))
        return;
    const struct rf_saving saving = {
        .kernel_id = kernel ? kernel->id : RF_UNKNOWN,
        .kernel = kernel ? kernel->name : NULL,
        .run = run,
        .advice = advice->text,
        .saving_s = advice->saving_s,
        .pct_of_time = rf_percent(advice->saving_s, all_s),
        .kind = rf_advice_names[advice->kind],
    };
    rf_savings_keep(arena, savings, saving);
}

static int by_saving(const void *left, const void *right)
{
    const struct rf_saving *a = left;
    const struct rf_saving *b = right;
    if (a->comes_first != b->comes_first)
        return a->comes_first ? -1 : 1;
    if (a->saving_s != b->saving_s)
        return a->saving_s < b->saving_s ? 1 : -1;
    return RF_COMPARE(a->order, b->order);
}

void rf_savings_rank(struct rf_savings *savings)
{
    if (savings->count > 1)
        qsort(savings->items, savings->count, sizeof *savings->items, by_saving);
}
