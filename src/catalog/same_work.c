#include "catalog/counter_sets.h"

enum evidence { NO_EVIDENCE, OPERATIONS, LAUNCH_SHAPE, WITNESS };

/* Time, and the traffic of DRAM and L2, depend on what the caches held. The count of all
 * instructions depends on how long the kernel's loops waited. */
static enum evidence evidence_of(const char *metric)
{
    if (strstr(metric, "_sass_thread_inst_") || strstr(metric, "__ops_path_tensor_") ||
        strstr(metric, "flop_count_"))
        return OPERATIONS;
    if (strcmp(metric, RF_BLOCKS_METRIC) == 0 || strcmp(metric, RF_WARPS_METRIC) == 0)
        return LAUNCH_SHAPE;
    for (int pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        if (rf_witnesses[pipe].metric && strcmp(metric, rf_witnesses[pipe].metric) == 0)
            return WITNESS;
    return strstr(metric, "l1tex__t_") && !strstr(metric, "_of_peak") ? WITNESS : NO_EVIDENCE;
}

bool rf_work_agrees(const struct rf_counters *a, double a_launches, const struct rf_counters *b,
                    double b_launches)
{
    const double tolerance = 0.01;
    const double witness_tolerance = 0.15; /* they see waiting loops too */
    bool has_compared = false;
    bool has_operations = false;
    bool witnesses_agree = true;
    for (size_t i = 0; i < a->count; i++) {
        const char *metric = a->items[i].name;
        const bool is_aligned = i < b->count && strcmp(b->items[i].name, metric) == 0;
        const double first = a->items[i].value / a_launches;
        const double second =
            (is_aligned ? b->items[i].value : rf_counters_get(b, metric)) / b_launches;
        const enum evidence evidence = evidence_of(metric);
        if (evidence == NO_EVIDENCE || !rf_is_known(first + second))
            continue;
        if (evidence == WITNESS)
            witnesses_agree &= fabs(first - second) <= witness_tolerance * first;
        else if (fabs(first - second) > tolerance * first)
            return false;
        has_compared |= evidence != LAUNCH_SHAPE;
        has_operations |= evidence == OPERATIONS && first > 0;
    }
    return has_compared && (has_operations || witnesses_agree);
}
