#include "catalog/counted_work.h"

#include "base/hash_table.h"
#include "catalog/activity.h"

enum { SUBPARTITIONS_PER_SM = 4, THREADS_PER_WARP = 32 };

static const char duration[] = RF_DURATION_COUNTER;
static const char cycles_elapsed[] = "sm__cycles_elapsed";
static const char tensor_cycles[] = "sm__pipe_tensor_cycles_active";
static const char tensor_instructions[] = "sm__inst_executed_pipe_tensor";
static const char tensor_use[] = "tensor_precision_fu_utilization"; /* nvprof's, from 0 to 10 */
static const char half_fmas[] = "sm__sass_thread_inst_executed_op_hfma_pred_on";

static const char level_of_use[] = ".level";
static const char sum[] = ".sum";
static const char per_cycle[] = ".sum.per_cycle_elapsed";
static const char per_second[] = ".sum.per_second";
static const char sum_percent[] = ".sum.pct_of_peak_sustained_elapsed";
static const char average[] = ".avg";
static const char average_per_second[] = ".avg.per_second";
static const char average_percent[] = ".avg.pct_of_peak_sustained_elapsed";

/* An SM's counters come per SM (sm__) or per quarter of one (smsp__), and total the same. */
static const char *without_sm_unit(const char *name)
{
    if (strncmp(name, "smsp__", 6) == 0)
        return name + 4;
    return strncmp(name, "sm__", 4) == 0 ? name + 2 : name;
}

/* The rest of `metric` after the counter's name, or NULL if it is another counter's. */
static const char *suffix_after(const char *metric, const char *counter)
{
    metric = without_sm_unit(metric);
    counter = without_sm_unit(counter);
    const size_t length = strlen(counter);
    return strncmp(metric, counter, length) == 0 && metric[length] == '.' ? metric + length : NULL;
}

static bool is_metric(const char *metric, const char *counter, const char *suffix)
{
    const char *rest = suffix_after(metric, counter);
    return rest && strcmp(rest, suffix) == 0;
}

/* A plan asks for some sixty counters of every kernel, and a job may have a million kernels, so
 * names are compared only where their hashes agree. */
static uint8_t counter_hash(const char *metric)
{
    metric = without_sm_unit(metric);
    return (uint8_t)rf_hash_bytes(metric, (size_t)(strchrnul(metric, '.') - metric));
}

struct launch {
    const struct rf_counters *counters;
    struct stretch {
        uint8_t start, end;
    } by_hash[256];
    double seconds;
    double cycles;
    double sms;
};

/* The stretch of a launch's metrics that holds all of this counter's. */
static struct rf_counters metrics_of(const struct launch *launch, const char *counter)
{
    const struct stretch s = launch->by_hash[counter_hash(counter)];
    if (launch->counters->count > UINT8_MAX || launch->counters->count == 0)
        return *launch->counters;
    return (struct rf_counters){launch->counters->items + s.start, (size_t)(s.end - s.start)};
}

static double find(struct rf_counters metrics, const char *counter, const char *suffix)
{
    for (size_t i = 0; i < metrics.count; i++)
        if (is_metric(metrics.items[i].name, counter, suffix))
            return metrics.items[i].value;
    return RF_UNKNOWN;
}

static double stored(const struct launch *launch, const char *counter, const char *suffix)
{
    return find(metrics_of(launch, counter), counter, suffix);
}

static struct launch launch_of(const struct rf_counters *counters, double sms)
{
    struct launch launch = {.counters = counters, .sms = sms};
    for (uint8_t i = 0; i < counters->count && i < UINT8_MAX; i++) {
        struct stretch *s = &launch.by_hash[counter_hash(counters->items[i].name)];
        *s = (struct stretch){s->end ? s->start : i, i + 1};
    }
    const double cycles = stored(&launch, cycles_elapsed, average);
    const double clock_hz = stored(&launch, cycles_elapsed, average_per_second);
    const double summed = rf_counters_get(counters, "smsp__cycles_elapsed.sum");
    launch.seconds = rf_known_or(stored(&launch, duration, sum), rf_ratio(cycles, clock_hz));
    launch.cycles = rf_known_or(cycles, rf_ratio(summed, SUBPARTITIONS_PER_SM * sms));
    launch.cycles = rf_known_or(launch.cycles, clock_hz * launch.seconds);
    return launch;
}

double rf_counted_seconds(const struct rf_counters *counters)
{
    return launch_of(counters, RF_UNKNOWN).seconds;
}

double rf_counted_cycles(const struct rf_counters *counters, double sms)
{
    return launch_of(counters, sms).cycles;
}

/* Nsight Compute's sections often store only a rate. */
static double total_of(const struct launch *launch, const char *counter)
{
    const struct rf_counters metrics = metrics_of(launch, counter);
    double total = find(metrics, counter, sum);
    if (!rf_is_known(total))
        total = find(metrics, counter, per_cycle) * launch->cycles;
    if (!rf_is_known(total))
        total = find(metrics, counter, per_second) * launch->seconds;
    return total;
}

struct tally {
    double value;
    double unfused;
    size_t found;
    bool is_complete;
};

static struct tally tally_of(const struct launch *launch, const struct rf_sum *terms)
{
    struct tally tally = {0};
    RF_EACH (term, terms->terms, terms->count) {
        const double value = total_of(launch, term->counter) * term->weight;
        if (!rf_is_known(value))
            continue;
        tally.found++;
        tally.value += value;
        tally.unfused += term->is_unfused ? value : 0;
    }
    tally.is_complete = terms->count > 0 && tally.found == terms->count;
    return tally;
}

static void mark_counted(struct rf_counts *counts, rf_path_set paths)
{
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (paths & RF_PATH_BIT(path))
            counts->work.ops[path] = rf_known_or(counts->work.ops[path], 0);
}

static void attribute(struct rf_counts *counts, rf_path_set paths, rf_path_set expected,
                      struct tally tally)
{
    if (tally.value == 0) {
        mark_counted(counts, paths);
        return;
    }
    if (paths & expected)
        paths &= expected;
    const int path = __builtin_ctz(paths);
    counts->work.ops[path] = rf_known_or(counts->work.ops[path], 0) + round(tally.value);
    counts->unfused_ops[path] += tally.unfused;
    counts->candidates[path] |= paths;
}

/* Returns the paths that are not fully counted. */
static rf_path_set count_family(struct rf_counts *counts, const struct launch *launch,
                                const struct rf_family *family, rf_path_set expected)
{
    rf_path_set all = 0;
    rf_path_set open = 0;
    double in_parts = 0;
    RF_EACH (part, family->parts, family->part_count) {
        const struct tally tally = tally_of(launch, &part->sum);
        all |= part->paths;
        open |= tally.is_complete ? 0 : part->paths;
        in_parts += tally.value;
        if (tally.found > 0)
            attribute(counts, part->paths, expected, tally);
    }
    const struct tally total = tally_of(launch, &family->total);
    if (!total.is_complete)
        return open;

    /* The total overlaps its parts, so only what they leave unexplained is added. */
    const double rounding = 1e-3 * total.value;
    if (total.value - in_parts > rounding)
        attribute(counts, open ? open : all, expected,
                  (struct tally){.value = total.value - in_parts});
    else
        mark_counted(counts, open);
    return 0;
}

static void count_level(struct rf_counts *counts, const struct launch *launch,
                        const struct rf_sum *alternatives, enum rf_level level)
{
    for (size_t i = 0; i < RF_MAX_ALTERNATIVES; i++) {
        const struct tally tally = tally_of(launch, &alternatives[i]);
        if (!tally.is_complete)
            continue;
        counts->work.bytes[level] = round(tally.value);
        if (level != RF_DRAM)
            counts->level_floor_s[level] =
                stored(launch, alternatives[i].terms[0].counter, sum_percent) / 100 *
                launch->seconds;
        return;
    }
}

/* For a launch whose tensor operation counters are missing, or are incomplete and read zero. */
static enum rf_tensor_evidence tensor_evidence(const struct launch *launch,
                                               const struct rf_plan *plan, double other_ops)
{
    const double significant = RF_IDLE_TENSOR_SHARE;
    const double least_ops_per_instruction = 512;

    const double use = stored(launch, tensor_use, level_of_use);
    if (rf_is_known(use))
        return use > 0 ? RF_TENSOR_UNCOUNTED : RF_TENSOR_ACCOUNTED;

    const double decoys =
        plan->sets.half_fma_uses_tensor_pipe ? rf_known_or(total_of(launch, half_fmas), 0) : 0;
    const double active = stored(launch, tensor_cycles, average_percent) / 100;
    if (rf_is_known(active)) {
        const double discount = rf_known_or(
            rf_ratio(rf_half_fma_tensor_cycles(decoys), launch->cycles * launch->sms), 0);
        return active - discount > significant ? RF_TENSOR_UNCOUNTED : RF_TENSOR_ACCOUNTED;
    }
    const double least_ops = (total_of(launch, tensor_instructions) - decoys / THREADS_PER_WARP) *
                             least_ops_per_instruction;
    if (!rf_is_known(least_ops))
        return RF_TENSOR_UNSEEN;
    return least_ops > significant * other_ops ? RF_TENSOR_UNCOUNTED : RF_TENSOR_ACCOUNTED;
}

static bool sum_uses(const struct rf_sum *terms, const char *metric)
{
    RF_EACH (term, terms->terms, terms->count) {
        const char *rest = suffix_after(metric, term->counter);
        if (rest && (!strcmp(rest, sum) || !strcmp(rest, per_cycle) || !strcmp(rest, per_second)))
            return true;
    }
    return false;
}

static bool plan_uses(const struct rf_plan *plan, const char *metric)
{
    RF_EACH (family, plan->families, plan->family_count) {
        if (sum_uses(&family->total, metric))
            return true;
        for (size_t p = 0; p < family->part_count; p++)
            if (sum_uses(&family->parts[p].sum, metric))
                return true;
    }
    for (int level = 0; level < RF_COUNTED_LEVELS; level++) {
        for (size_t i = 0; i < RF_MAX_ALTERNATIVES && plan->bytes[level][i].count > 0; i++) {
            const struct rf_sum *terms = &plan->bytes[level][i];
            if (sum_uses(terms, metric) ||
                (level != RF_DRAM && is_metric(metric, terms->terms[0].counter, sum_percent)))
                return true;
        }
    }
    return false;
}

bool rf_metric_is_clock(const char *name)
{
    return is_metric(name, duration, sum) || is_metric(name, cycles_elapsed, sum) ||
           is_metric(name, cycles_elapsed, average) ||
           is_metric(name, cycles_elapsed, average_per_second);
}

enum rf_metric_kind rf_metric_kind(const char *name)
{
    const char *suffix = strchrnul(name, '.');
    if (strcmp(suffix, sum) == 0 || strcmp(suffix, average) == 0 ||
        rf_activity_metric_is_amount(name))
        return RF_METRIC_AMOUNT;
    return strcmp(suffix, per_cycle) == 0 ? RF_METRIC_PER_CYCLE : RF_METRIC_OVER_TIME;
}

bool rf_metric_is_useful(const char *name)
{
    if (rf_metric_is_clock(name) || is_metric(name, tensor_cycles, average_percent) ||
        is_metric(name, tensor_instructions, sum) || is_metric(name, tensor_use, level_of_use))
        return true;
    /* A report has thousands of names, and the plans use only totals. */
    const char *suffix = strchrnul(name, '.');
    if (strcmp(suffix, sum) != 0 && strcmp(suffix, per_cycle) != 0 &&
        strcmp(suffix, per_second) != 0 && strcmp(suffix, sum_percent) != 0)
        return false;
    for (const struct rf_plan *plan = rf_plans(); plan->name; plan++)
        if (plan_uses(plan, name))
            return true;
    return false;
}

/* The chip's own plan; for a chip with none, the plan that knows most of its counters. */
static const struct rf_plan *choose_plan(const struct rf_device *device,
                                         const struct rf_counters *counters)
{
    const struct rf_plan *best = rf_plan_for_chip(device->chip);
    if (best || (best = rf_plan_for_sm_version(rf_sm_version(device->compute_capability))))
        return best;

    best = rf_plans();
    size_t best_score = 0;
    for (const struct rf_plan *plan = rf_plans(); plan->name; plan++) {
        /* On a tie, take a plan that discounts constant loads: elsewhere that costs nothing. */
        size_t score = plan->sets.half_fma_uses_tensor_pipe;
        for (size_t c = 0; c < counters->count; c++)
            score += plan_uses(plan, counters->items[c].name) ? 2 : 0;
        if (score > best_score) {
            best = plan;
            best_score = score;
        }
    }
    return best;
}

struct rf_counts rf_counts_unknown(void)
{
    static const struct rf_counts unknown = {
        .work = {{[0 ... RF_PATH_COUNT - 1] = RF_UNKNOWN},
                 {[0 ... RF_LEVEL_COUNT - 1] = RF_UNKNOWN}},
        .level_floor_s = {[0 ... RF_COUNTED_LEVELS - 1] = RF_UNKNOWN},
        .tensor = RF_TENSOR_UNSEEN,
        .ops_at_most = {[0 ... RF_PATH_COUNT - 1] = RF_UNKNOWN},
        .busy_s = {[0 ... RF_PIPE_COUNT - 1] = RF_UNKNOWN},
    };
    return unknown;
}

struct rf_counts rf_counts_evaluate(const struct rf_device *device,
                                    const struct rf_counters *counters, rf_path_set expected)
{
    struct rf_counts counts = rf_counts_unknown();
    if (counters->count == 0)
        return counts;
    const struct rf_plan *plan = choose_plan(device, counters);
    const struct launch launch = launch_of(counters, device->sms);
    for (int level = 0; level < RF_COUNTED_LEVELS; level++)
        count_level(&counts, &launch, plan->bytes[level], level);
    rf_path_set open = 0;
    for (size_t i = 0; i < plan->family_count; i++)
        open |= count_family(&counts, &launch, &plan->families[i], expected);

    double vector_ops = 0;
    double tensor_ops = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        if (!rf_is_known(counts.work.ops[path]))
            continue;
        *(rf_path_is_tensor(path) ? &tensor_ops : &vector_ops) += counts.work.ops[path];
        counts.lower_bounds |= open & RF_PATH_BIT(path);
    }
    if (rf_is_surveyed(counters)) {
        rf_bound_by_survey(&counts, plan, counters, launch.seconds, open);
        return counts;
    }
    const bool lacks_tensor_counters = open & rf_tensor_paths();
    const bool is_own_plan = rf_sm_version(device->compute_capability) == plan->sm_version;
    if (tensor_ops == 0 && (lacks_tensor_counters || !is_own_plan))
        counts.tensor = tensor_evidence(&launch, plan, vector_ops);
    else
        counts.tensor = lacks_tensor_counters ? RF_TENSOR_PARTIAL : RF_TENSOR_ACCOUNTED;
    return counts;
}

bool rf_counts_lack_ops_on(const struct rf_counts *counts, double seconds, enum rf_pipe pipe)
{
    const double least_share = 0.05;
    return counts->busy_s[pipe] > (rf_work_paths(&counts->work) ? least_share * seconds : 0);
}

bool rf_counts_lack_ops(const struct rf_counts *counts, double seconds)
{
    bool lacks = counts->has_unseen_pipe && !rf_work_paths(&counts->work);
    for (enum rf_pipe pipe = 0; pipe < RF_PIPE_COUNT; pipe++)
        lacks |= rf_counts_lack_ops_on(counts, seconds, pipe);
    return lacks;
}
