#include "catalog/activity.h"

#include <pthread.h>

_Static_assert(RF_INDICATOR_COUNT <= 64, "rf_activity_known has a bit for each");

enum form {
    PLAIN,
    WHILE_ACTIVE, /* a share of the cycles in which the SM had work */
    STAND_IN,     /* serves where no plain one is there */
    FORM_COUNT,
};

// clang-format off
#define ELAPSED(counter, indicator) {counter ".avg.pct_of_peak_sustained_elapsed", indicator, PLAIN}
#define ACTIVE(counter, indicator) {counter ".avg.pct_of_peak_sustained_active", indicator, WHILE_ACTIVE}
#define EITHER(counter, indicator) ELAPSED(counter, indicator), ACTIVE(counter, indicator)
#define STALL(reason, indicator) \
    {"smsp__average_warps_issue_stalled_" reason "_per_issue_active.ratio", indicator, PLAIN}
// clang-format on

/* Of several for one indicator, the largest counts. Sorted by name on first use. */
static struct source {
    const char *metric;
    enum rf_indicator indicator;
    enum form form;
} sources[] = {
    EITHER("sm__pipe_tensor_cycles_active", RF_BUSY_TENSOR),
    EITHER("sm__pipe_tensor_op_hmma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__pipe_tensor_op_imma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__pipe_tensor_op_dmma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__pipe_tensor_subpipe_hmma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__pipe_tensor_subpipe_imma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__pipe_tensor_subpipe_dmma_cycles_active", RF_BUSY_TENSOR),
    ELAPSED("sm__issue_active", RF_BUSY_ISSUE),
    EITHER("sm__inst_issued", RF_BUSY_ISSUE),
    EITHER("sm__pipe_fma_cycles_active", RF_BUSY_FMA),
    ELAPSED("sm__pipe_fmaheavy_cycles_active", RF_BUSY_FMA),
    EITHER("sm__pipe_alu_cycles_active", RF_BUSY_ALU),
    EITHER("sm__pipe_fp64_cycles_active", RF_BUSY_FP64),
    ELAPSED("sm__pipe_fp16_cycles_active", RF_BUSY_FP16),
    ELAPSED("sm__inst_executed_pipe_fp16", RF_BUSY_FP16),
    EITHER("sm__inst_executed_pipe_xu", RF_BUSY_SPECIAL),
    EITHER("sm__instruction_throughput", RF_BUSY_ANY_PIPE),
    ELAPSED("sm__throughput", RF_BUSY_SM),
    ELAPSED("gpu__dram_throughput", RF_BUSY_DRAM),
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", RF_BUSY_DRAM, STAND_IN},
    ELAPSED("lts__throughput", RF_BUSY_L2),
    EITHER("l1tex__throughput", RF_BUSY_L1),
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum.pct_of_peak_sustained_elapsed", RF_BUSY_SHARED,
     PLAIN},
    ELAPSED("gpu__compute_memory_throughput", RF_BUSY_ANY_MEMORY),

    {"memory_l2_theoretical_sectors_global", RF_GLOBAL_SECTORS, PLAIN},
    {"memory_l2_theoretical_sectors_global_ideal", RF_IDEAL_GLOBAL_SECTORS, PLAIN},
    {"memory_l2_theoretical_sectors_local", RF_LOCAL_SECTORS, PLAIN},
    {"memory_l1_wavefronts_shared", RF_SHARED_WAVEFRONTS, PLAIN},
    {"memory_l1_wavefronts_shared_ideal", RF_IDEAL_SHARED_WAVEFRONTS, PLAIN},
    /* Their names up to 2021.1. */
    {"memory_l2_sectors_global", RF_GLOBAL_SECTORS, STAND_IN},
    {"memory_l2_sectors_global_ideal", RF_IDEAL_GLOBAL_SECTORS, STAND_IN},
    {"memory_l2_sectors_local", RF_LOCAL_SECTORS, STAND_IN},
    {"memory_l1_sectors_shared", RF_SHARED_WAVEFRONTS, STAND_IN},
    {"memory_l1_sectors_shared_ideal", RF_IDEAL_SHARED_WAVEFRONTS, STAND_IN},
    {"lts__t_sectors.sum", RF_L2_SECTORS, PLAIN},
    {"gpc__cycles_elapsed.max", RF_ELAPSED_CYCLES, PLAIN},
    {"sm__cycles_elapsed.avg", RF_ELAPSED_CYCLES, STAND_IN},
    {"smsp__cycles_elapsed.avg", RF_ELAPSED_CYCLES, STAND_IN},
    {"sm__cycles_active.avg", RF_ACTIVE_CYCLES, PLAIN},

    {"sm__cycles_elapsed.avg.per_second", RF_SM_CLOCK_HZ, PLAIN},
    {"smsp__cycles_elapsed.avg.per_second", RF_SM_CLOCK_HZ, PLAIN},
    {"gpc__cycles_elapsed.avg.per_second", RF_SM_CLOCK_HZ, STAND_IN},
    {"dram__cycles_elapsed.avg.per_second", RF_MEMORY_CLOCK_HZ, PLAIN},
    {"launch__sm_count", RF_SM_COUNT, PLAIN},
    {"launch__waves_per_multiprocessor", RF_WAVES, PLAIN},
    {"launch__shared_mem_per_block_static", RF_STATIC_SHARED_BYTES, PLAIN},
    {"launch__shared_mem_per_block_dynamic", RF_DYNAMIC_SHARED_BYTES, PLAIN},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", RF_THREADS_PER_INSTRUCTION, PLAIN},
    {"sm__maximum_warps_per_active_cycle_pct", RF_MOST_OCCUPANCY_PCT, PLAIN},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", RF_OCCUPANCY_PCT, PLAIN},
    {"launch__occupancy_limit_registers", RF_BLOCKS_BY_REGISTERS, PLAIN},
    {"launch__occupancy_limit_shared_mem", RF_BLOCKS_BY_SHARED, PLAIN},
    {"launch__occupancy_limit_blocks", RF_BLOCKS_BY_SLOTS, PLAIN},
    {"launch__occupancy_limit_warps", RF_BLOCKS_BY_WARPS, PLAIN},

    {"smsp__average_warp_latency_per_inst_issued.ratio", RF_STALL_ANY, PLAIN},
    STALL("long_scoreboard", RF_STALL_GLOBAL),
    STALL("lg_throttle", RF_STALL_GLOBAL_QUEUE),
    STALL("short_scoreboard", RF_STALL_SHARED),
    STALL("mio_throttle", RF_STALL_SHARED_QUEUE),
    STALL("barrier", RF_STALL_BARRIER),
    STALL("membar", RF_STALL_FENCE),
    STALL("wait", RF_STALL_RESULT),
    STALL("math_pipe_throttle", RF_STALL_PIPE),
    STALL("no_instruction", RF_STALL_FETCH),
    STALL("branch_resolving", RF_STALL_BRANCH),
    STALL("drain", RF_STALL_STORES),
};

const struct rf_activity rf_no_activity = {{[0 ... RF_INDICATOR_COUNT - 1] = RF_UNKNOWN}};

static int by_metric(const void *left, const void *right)
{
    return strcmp(((const struct source *)left)->metric, ((const struct source *)right)->metric);
}

static void sort_sources(void)
{
    qsort(sources, RF_COUNT(sources), sizeof *sources, by_metric);
}

static const struct source *source_named(const char *metric)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort_sources);
    const struct source key = {.metric = metric};
    return bsearch(&key, sources, RF_COUNT(sources), sizeof *sources, by_metric);
}

static bool is_amount(enum rf_indicator indicator)
{
    return indicator >= RF_GLOBAL_SECTORS && indicator <= RF_ACTIVE_CYCLES;
}

bool rf_metric_tells_activity(const char *name)
{
    return source_named(name) != NULL;
}

bool rf_activity_metric_is_amount(const char *name)
{
    const struct source *source = source_named(name);
    return source && is_amount(source->indicator);
}

bool rf_activity_evaluate(const struct rf_counters *counters, double seconds,
                          struct rf_activity *out)
{
    struct rf_activity forms[FORM_COUNT] = {rf_no_activity, rf_no_activity, rf_no_activity};
    bool has_any = false;
    RF_EACH (counter, counters->items, counters->count) {
        const struct source *source = source_named(counter->name);
        if (!source)
            continue;
        double *value = &forms[source->form].of[source->indicator];
        *value = fmax(*value, counter->value);
        has_any = true;
    }
    if (!has_any || !(seconds > 0))
        return false;

    double *of = out->of;
    for (int i = 0; i < RF_INDICATOR_COUNT; i++)
        of[i] =
            rf_known_or(forms[PLAIN].of[i], forms[STAND_IN].of[i]) / (is_amount(i) ? seconds : 1);
    const double active_share = rf_ratio(of[RF_ACTIVE_CYCLES], of[RF_ELAPSED_CYCLES]);
    for (int i = 0; i < RF_INDICATOR_COUNT; i++)
        of[i] =
            rf_known_or(of[i], forms[WHILE_ACTIVE].of[i] * (active_share > 1 ? 1 : active_share));
    if (!(of[RF_SM_CLOCK_HZ] > 0))
        of[RF_SM_CLOCK_HZ] = of[RF_ELAPSED_CYCLES] > 0 ? of[RF_ELAPSED_CYCLES] : RF_UNKNOWN;
    return true;
}

void rf_activity_join(struct rf_activity *total, const struct rf_activity *more, double share)
{
    for (int i = 0; i < RF_INDICATOR_COUNT; i++)
        total->of[i] += (more->of[i] - total->of[i]) * share;
}

uint64_t rf_activity_known(const struct rf_activity *activity)
{
    uint64_t bits = 0;
    for (int i = 0; i < RF_INDICATOR_COUNT; i++)
        bits |= (uint64_t)rf_is_known(activity->of[i]) << i;
    return bits;
}
