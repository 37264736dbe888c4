#include "analysis/gate.h"

static double headroom_at_clock_s(const struct rf_kernel_finding *f)
{
    return f->group->verdict.headroom_s;
}

/* Roofs that are too low would let any kernel pass. Stated bytes may beat DRAM's by way of L2. */
static const char *why_unjudged(const struct rf_kernel_finding *f)
{
    const double most_pct = 110;
    const struct rf_verdict *verdict = &f->group->verdict;
    if (!rf_is_known(headroom_at_clock_s(f)))
        return verdict->withheld ? verdict->withheld : "no floor is known for it";
    if (f->pct_of_roof > most_pct &&
        (verdict->bound == RF_BOUND_COMPUTE || f->dram_origin == RF_COUNTED))
        return "it is above its roof, so the roofs are not this card's or its work is overstated";
    return NULL;
}

void rf_gate_add(struct rf_gate *gate, const struct rf_run *run, const char *label,
                 const struct rf_kernel_finding *f)
{
    const double brief_pct = 2;
    const double rounding = 1e-9;
    if (rf_run_has_own_measurements(run) || rf_run_has_predicted_times(run))
        return;
    const char *reason = why_unjudged(f);
    const double pct =
        reason ? RF_UNKNOWN : 100 - rf_percent(headroom_at_clock_s(f), f->group->seconds);
    gate->has_trace |= rf_run_is_trace(run);
    gate->has_lower_clock |= headroom_at_clock_s(f) < f->group->verdict.headroom_s;
    if (!gate->incomplete)
        gate->incomplete = rf_arena_text(&gate->arena, run->incomplete);
    if (gate->kernel_count++ == 0)
        gate->lowest_pct = RF_UNKNOWN;
    if (pct + rounding >= gate->least_pct) {
        gate->lowest_pct = fmin(gate->lowest_pct, pct);
        return;
    }
    const struct rf_gate_miss miss = {
        .id = f->kernel->id,
        .kernel = rf_arena_shared_text(&gate->arena, f->kernel->name),
        .run = rf_arena_shared_text(&gate->arena, label),
        .outcome = reason ? RF_GATE_UNJUDGED : RF_GATE_UNDER,
        .seconds = f->group->seconds,
        .pct_of_time = f->pct_of_time,
        .pct_of_roof = pct,
        .reason = rf_arena_shared_text(&gate->arena, reason),
        .is_brief = f->pct_of_time < brief_pct,
    };
    gate->counts[miss.outcome]++;
    RF_REPUSH(&gate->arena, gate->misses, gate->miss_count, miss);
}

static int by_outcome_and_time(const void *left, const void *right)
{
    const struct rf_gate_miss *a = left;
    const struct rf_gate_miss *b = right;
    int order = RF_COMPARE(a->outcome, b->outcome);
    if (order == 0)
        order = RF_COMPARE(rf_known_or(b->seconds, -1), rf_known_or(a->seconds, -1));
    return order != 0 ? order : RF_COMPARE(a->id, b->id);
}

void rf_gate_rank(struct rf_gate *gate)
{
    if (gate->miss_count > 0)
        qsort(gate->misses, gate->miss_count, sizeof *gate->misses, by_outcome_and_time);
}
