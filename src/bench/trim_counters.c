#include "bench/card_bench.h"

static bool is_term_of(const struct rf_sum *sum, const char *metric)
{
    const size_t length = strcspn(metric, ".");
    RF_EACH (term, sum->terms, sum->count)
        if (strlen(term->counter) == length && strncmp(term->counter, metric, length) == 0)
            return true;
    return false;
}

static bool is_needed(const struct rf_plan *plan, rf_path_set paths, const char *metric)
{
    bool is = strcmp(metric, RF_DURATION_METRIC) == 0;
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        for (size_t i = 0; i < RF_MAX_ALTERNATIVES; i++)
            is |= is_term_of(&plan->bytes[level][i], metric);
    RF_EACH (f, plan->families, plan->family_count)
        RF_EACH (part, f->parts, f->part_count)
            is |= (part->paths & paths) && is_term_of(&part->sum, metric);
    return is;
}

void rf_keep_own_counters(struct rf_result *result)
{
    const struct rf_plan *plan = rf_plan_for_chip(result->card.device.chip);
    const rf_path_set known = rf_work_paths(&result->known);
    const rf_path_set constant_loads = RF_PATH_BIT(RF_FP16_VECTOR) & ~known;
    if (!plan || (rf_work_paths(&result->counted) & ~constant_loads) != known)
        return;
    struct rf_reading *reading = &result->reading;
    size_t kept = 0;
    for (size_t i = 0; i < reading->metrics.count; i++) {
        if (!is_needed(plan, known, reading->metrics.names[i]))
            continue;
        memmove(reading->metrics.names[kept], reading->metrics.names[i], RF_METRIC_NAME_BYTES);
        reading->values[kept++] = reading->values[i];
    }
    reading->metrics.count = kept;
}
