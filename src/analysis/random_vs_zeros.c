#include "analysis/random_vs_zeros.h"

void rf_operand_rates_add(struct rf_operand_rates *rates, struct rf_arena *arena, const char *card,
                          const char *label, const struct rf_measurement *m)
{
    const int side =
        strcmp(m->conditions.operands, "zeros") == 0 ? RF_ZERO_OPERANDS : RF_RANDOM_OPERANDS;
    if (strcmp(m->conditions.operands, rf_operands_names[side]) != 0 || m->outcome != RF_MEASURED ||
        m->path == RF_NO_PATH || m->rung == RF_RUNG_SWEEP)
        return;
    char key[768];
    RF_FORMAT(key, "%s %s", card, m->name);
    char *ending = strrchr(key, '.');
    if (ending && strcmp(ending, ".zeros") == 0)
        *ending = '\0';

    struct rf_operand_rate *best = RF_ITEM_FOR(arena, rates->best[side], key, strlen(key));
    if (!best || (best->probe && best->ops_per_s >= m->rate.value))
        return;
    *best = (struct rf_operand_rate){.probe = rf_arena_shared_text(arena, m->name),
                                     .shape = rf_arena_shared_text(arena, m->shape),
                                     .label = rf_arena_shared_text(arena, label),
                                     .rung = m->rung,
                                     .path = m->path,
                                     .gemm = m->gemm,
                                     .ops_per_s = m->rate.value,
                                     .sm_clock_hz = m->conditions.sm_clock_hz,
                                     .power_w = m->conditions.power_w,
                                     .hh = best->hh};
}

void rf_operand_rates_free(struct rf_operand_rates *rates)
{
    for (size_t side = 0; side < RF_COUNT(rates->best); side++)
        HASH_CLEAR(hh, rates->best[side]);
}

bool rf_next_operand_pair(const struct rf_operand_rates *rates, struct rf_operand_pair *pair)
{
    do {
        pair->random = pair->random ? pair->random->hh.next : rates->best[RF_RANDOM_OPERANDS];
        if (!pair->random)
            return false;
        HASH_FIND(hh, rates->best[RF_ZERO_OPERANDS], pair->random->hh.key, pair->random->hh.keylen,
                  pair->zeros);
    } while (!pair->zeros);
    pair->zeros_gain_pct = rf_percent(pair->zeros->ops_per_s, pair->random->ops_per_s) - 100;
    return true;
}
