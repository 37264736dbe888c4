#include "catalog/counted_work.h"

struct survey {
    const struct rf_plan *plan;
    double values[RF_MAX_METRICS];
    double seconds;
    rf_path_set open;
};

bool rf_is_surveyed(const struct rf_counters *counters)
{
    RF_EACH (w, rf_witnesses, RF_PIPE_COUNT)
        if (w->metric && rf_is_known(rf_counters_get(counters, w->peak)))
            return true;
    return false;
}

/* A witness counts warps' instructions, and cannot tell an add from an FMA or a packed one. */
static double most_ops_per_instruction(const struct rf_plan *plan, enum rf_path path)
{
    const double threads_per_warp = 32;
    double most = 0;
    RF_EACH (f, plan->families, plan->family_count)
        for (size_t i = 0; f->parts[0].paths == RF_PATH_BIT(path) && i < f->parts[0].sum.count; i++)
            most = fmax(most, f->parts[0].sum.terms[i].weight);
    return threads_per_warp * most;
}

static void bound_vector_path(struct rf_counts *counts, const struct survey *s, enum rf_path path)
{
    if (!(s->open & RF_PATH_BIT(path)))
        return;
    const struct rf_chip_sets *chip = &s->plan->sets;
    const enum rf_pipe pipe = rf_paths[path].pipe;
    counts->ops_at_most[path] = rf_sets_value(chip, s->values, rf_witnesses[pipe].metric) *
                                most_ops_per_instruction(s->plan, path);
    counts->busy_s[pipe] = rf_pipe_busy_share(chip, s->values, pipe) * s->seconds;
    counts->has_unseen_pipe |= !rf_is_known(counts->busy_s[pipe]);
}

static void bound_tensor_paths(struct rf_counts *counts, const struct survey *s)
{
    const struct rf_chip_sets *chip = &s->plan->sets;
    const double busy = rf_pipe_busy_share(chip, s->values, RF_PIPE_TENSOR);
    const struct rf_tensor_rest rest = rf_tensor_rest(chip, s->values);
    const double rest_cycles =
        rest.most_share * rf_sets_value(chip, s->values, RF_SM_CYCLES_METRIC);
    const double rounding = 0.01;
    bool has_open_path = false;
    bool has_ops = false;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        has_ops |= rf_path_is_tensor(path) && counts->work.ops[path] > 0;
        if (!rf_path_is_tensor(path) || !(s->open & RF_PATH_BIT(path)))
            continue;
        has_open_path = true;
        if (s->plan->ops_per_sm_clock[path] > 0)
            counts->ops_at_most[path] = rf_known_or(counts->work.ops[path], 0) +
                                        ceil(rest_cycles * s->plan->ops_per_sm_clock[path]);
        if (rest.share <= rounding * busy)
            counts->lower_bounds &= ~RF_PATH_BIT(path);
    }

    /* Once every set is in, a rest beside counted operations only shows that their instruction
     * runs below the pipe's full rate. */
    counts->tensor = RF_TENSOR_ACCOUNTED;
    if (rest.matters && rest.share > RF_IDLE_TENSOR_SHARE && (has_open_path || !has_ops)) {
        counts->tensor = RF_TENSOR_UNCOUNTED;
        counts->busy_s[RF_PIPE_TENSOR] = busy * s->seconds;
    } else if (!rf_is_known(rest.share) && has_open_path) {
        counts->tensor = has_ops ? RF_TENSOR_PARTIAL : RF_TENSOR_UNSEEN;
    }
}

void rf_bound_by_survey(struct rf_counts *counts, const struct rf_plan *plan,
                        const struct rf_counters *counters, double seconds, rf_path_set open)
{
    struct survey s = {.plan = plan, .seconds = seconds, .open = open};
    const struct rf_metric_list *metrics = &plan->sets.metrics;
    for (size_t i = 0; i < metrics->count; i++)
        s.values[i] = RF_UNKNOWN;
    /* Counters mostly come in the list's order, so each search starts where the last one ended. */
    for (size_t i = 0, at = 0; i < counters->count; i++) {
        size_t left = metrics->count;
        for (; left > 0 && strcmp(metrics->names[at], counters->items[i].name) != 0; left--)
            at = at + 1 < metrics->count ? at + 1 : 0;
        if (left > 0)
            s.values[at] = counters->items[i].value;
    }

    counts->is_surveyed = true;

    /* Zero on one of a path's counters says nothing of the others. */
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        if ((open & RF_PATH_BIT(path)) && !(counts->work.ops[path] > 0)) {
            counts->work.ops[path] = RF_UNKNOWN;
            counts->lower_bounds &= ~RF_PATH_BIT(path);
        }
    }
    bound_vector_path(counts, &s, RF_FP64_VECTOR);
    bound_vector_path(counts, &s, RF_FP32_VECTOR);
    bound_tensor_paths(counts, &s);
}
