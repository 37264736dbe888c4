/* What a metric's name and unit mean. */
#include "catalog/activity.h"
#include "import/launches.h"
#include "text/units.h"
#include "text/words.h"

enum { NAME_BYTES = 256, UNIT_BYTES = 64 };

#define SASS(op) "smsp__sass_thread_inst_executed_op_" op "_pred_on.sum"
#define ELAPSED(counter) counter ".avg.pct_of_peak_sustained_elapsed", "%", ""
#define ACTIVE(counter) counter ".avg.pct_of_peak_sustained_active", "%", ""

/* The details page prints labels in place of metric names, and nvprof has names of its own. */
static const struct synonym {
    const char *title;
    const char *name;
    const char *unit_part;    /* that the file's unit must hold */
    const char *implied_unit; /* where the file has none */
} synonyms[] = {
    {"duration", "gpu__time_duration.sum", "", ""},
    {"memory throughput", "dram__bytes.sum.per_second", "/", ""},
    {"registers per thread", "launch__registers_per_thread", "", ""},
    {"sm frequency", "gpc__cycles_elapsed.avg.per_second", "", ""},
    {"dram frequency", "dram__cycles_elapsed.avg.per_second", "", ""},
    {"memory frequency", "dram__cycles_elapsed.avg.per_second", "", ""},
    {"elapsed cycles", "gpc__cycles_elapsed.max", "", ""},
    {"sm active cycles", "sm__cycles_active.avg", "", ""},
    {"memory throughput", ELAPSED("gpu__compute_memory_throughput")},
    {"memory [%]", ELAPSED("gpu__compute_memory_throughput")},
    {"dram throughput", ELAPSED("gpu__dram_throughput")},
    {"sol dram", ELAPSED("gpu__dram_throughput")},
    {"l2 cache throughput", ELAPSED("lts__throughput")},
    {"sol l2 cache", ELAPSED("lts__throughput")},
    {"l1/tex cache throughput", ACTIVE("l1tex__throughput")},
    {"sol l1/tex cache", ACTIVE("l1tex__throughput")},
    {"compute (sm) throughput", ELAPSED("sm__throughput")},
    {"compute (sm) [%]", ELAPSED("sm__throughput")},
    {"sm [%]", ELAPSED("sm__throughput")},
    /* These two are of active cycles in older versions, and of elapsed ones in newer. */
    {"sm busy", ELAPSED("sm__instruction_throughput")},
    {"issue slots busy", ELAPSED("sm__inst_issued")},
    {"sm: issue active", ELAPSED("sm__issue_active")},
    {"sm: pipe tensor cycles active", ELAPSED("sm__pipe_tensor_cycles_active")},
    {"sm: pipe fma cycles active", ELAPSED("sm__pipe_fma_cycles_active")},
    {"sm: pipe fmaheavy cycles active", ELAPSED("sm__pipe_fmaheavy_cycles_active")},
    {"sm: pipe alu cycles active", ELAPSED("sm__pipe_alu_cycles_active")},
    {"sm: pipe fp64 cycles active", ELAPSED("sm__pipe_fp64_cycles_active")},
    {"sm: inst executed pipe xu", ELAPSED("sm__inst_executed_pipe_xu")},
    {"achieved occupancy", ACTIVE("sm__warps_active")},
    {"theoretical occupancy", "sm__maximum_warps_per_active_cycle_pct", "%", ""},
    {"block limit registers", "launch__occupancy_limit_registers", "", ""},
    {"block limit shared mem", "launch__occupancy_limit_shared_mem", "", ""},
    {"block limit sm", "launch__occupancy_limit_blocks", "", ""},
    {"block limit warps", "launch__occupancy_limit_warps", "", ""},
    {"static shared memory per block", "launch__shared_mem_per_block_static", "", ""},
    {"dynamic shared memory per block", "launch__shared_mem_per_block_dynamic", "", ""},
    {"# sms", "launch__sm_count", "", ""},
    {"warp cycles per issued instruction", "smsp__average_warp_latency_per_inst_issued.ratio", "",
     ""},
    {"waves per sm", "launch__waves_per_multiprocessor", "", ""},
    {"avg. active threads per warp", "smsp__thread_inst_executed_per_inst_executed.ratio", "", ""},
    /* In a printout, the last word of a label with no unit passes for one. */
    {"waves per", "launch__waves_per_multiprocessor", "SM", ""},
    {"avg. active threads per", "smsp__thread_inst_executed_per_inst_executed.ratio", "Warp", ""},
    {"dram_read_bytes", "dram__bytes_read.sum", "", "byte"},
    {"dram_write_bytes", "dram__bytes_write.sum", "", "byte"},
    {"dram_read_transactions", "dram__sectors_read.sum", "", ""},
    {"dram_write_transactions", "dram__sectors_write.sum", "", ""},
    {"flop_count_dp", "flop_count_dp.sum", "", ""},
    {"flop_count_dp_add", SASS("dadd"), "", ""},
    {"flop_count_dp_mul", SASS("dmul"), "", ""},
    {"flop_count_dp_fma", SASS("dfma"), "", ""},
    {"flop_count_sp", "flop_count_sp.sum", "", ""},
    {"flop_count_sp_add", SASS("fadd"), "", ""},
    {"flop_count_sp_mul", SASS("fmul"), "", ""},
    {"flop_count_sp_fma", SASS("ffma"), "", ""},
    {"flop_count_hp", "flop_count_hp.sum", "", ""},
    {"tensor_precision_fu_utilization", "tensor_precision_fu_utilization.level", "", ""},
};

#define OF_DEVICE(field) offsetof(struct rf_device, field), RF_TO_DEVICE
#define OF_KERNEL(field) offsetof(struct rf_kernel, field), RF_TO_KERNEL

/* Metrics that describe the card or the launch, and are no counters. */
static const struct attribute {
    const char *name;
    size_t offset;
    enum rf_metric_target target;
    int exponent;
} attributes[] = {
    {"device__attribute_display_name", 0, RF_TO_CARD_NAME, 0},
    {"device__attribute_multiprocessor_count", OF_DEVICE(sms), 0},
    {"device__attribute_total_memory", OF_DEVICE(memory_bytes), 0},
    {"device__attribute_l2_cache_size", OF_DEVICE(l2_bytes), 0},
    {"device__attribute_global_memory_bus_width", OF_DEVICE(bus_bits), 0},
    {"device__attribute_memory_clock_rate", OF_DEVICE(memory_clock_hz), 3},
    {"device__attribute_clock_rate", OF_DEVICE(boost_clock_hz), 3},
    {"launch__registers_per_thread", OF_KERNEL(registers), 0},
    {"launch__shared_mem_per_block", OF_KERNEL(shared_bytes), 0},
};

bool rf_is_metric_name(const char *title)
{
    return strstr(title, "__") || strncasecmp(title, "memory_l", strlen("memory_l")) == 0;
}

/* In lower case. Of "Label (metric__name)" it is the name, unless wrapping has cut that short. */
static void plain_name(const char *title, char out[NAME_BYTES])
{
    const char *bracket = strrchr(title, '(');
    const bool has_label = bracket && strstr(bracket, "__") && strchr(bracket, ')');
    const char *from = has_label ? bracket + 1 : title;
    size_t length = 0;
    for (; from[length] && !(has_label && from[length] == ')') && length + 1 < NAME_BYTES; length++)
        out[length] = (char)tolower((unsigned char)from[length]);
    out[length] = '\0';
}

static bool unit_suits(const char *name, const char *unit)
{
    if (strstr(name, RF_DURATION_COUNTER))
        return rf_unit_is_time(unit);
    const char *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, ".sum") == 0 && strchr(unit, '/'))
        return false;
    return !strstr(name, "bytes") || strstr(name, "pct") || strcasestr(unit, "byte");
}

static void interpret(struct rf_metrics *metrics, struct rf_metric *metric)
{
    char plain[NAME_BYTES];
    plain_name(metric->title, plain);
    const char *name = plain;
    const char *unit = metric->unit;
    RF_EACH (s, synonyms, RF_COUNT(synonyms)) {
        if (strcmp(plain, s->title) == 0 && strstr(unit, s->unit_part)) {
            name = s->name;
            unit = *unit ? unit : s->implied_unit;
        }
    }
    metric->has_valid_unit = rf_unit_exponent(unit, &metric->exponent) && unit_suits(name, unit);
    if (rf_metric_is_useful(name)) {
        metric->target = RF_TO_COUNTER;
        metric->kind = rf_metric_kind(name);
        metric->is_clock = rf_metric_is_clock(name);
    } else if (rf_metric_tells_activity(name)) {
        metric->target = RF_TO_COUNTER;
        metric->kind = rf_metric_kind(name);
        metric->is_optional = true;
        metric->has_valid_unit |= rf_is_listed("|sectors|SM|warp|", unit);
    }
    RF_EACH (a, attributes, RF_COUNT(attributes)) {
        if (strcmp(name, a->name) == 0) {
            metric->target = a->target;
            metric->offset = a->offset;
            metric->exponent += a->exponent;
        }
    }
    if (metric->target != RF_NOT_KEPT)
        metric->name = rf_arena_shared_text(metrics->names, name);
    if (!metric->name)
        metric->target = RF_NOT_KEPT;
}

const struct rf_metric *rf_metrics_find(struct rf_metrics *metrics, const char *title,
                                        const char *unit)
{
    static const struct rf_metric not_kept = {.target = RF_NOT_KEPT};
    char key[NAME_BYTES + UNIT_BYTES];
    const size_t title_length = strnlen(title, NAME_BYTES - 1);
    const size_t unit_length = strnlen(unit, UNIT_BYTES - 1);
    const size_t bytes = title_length + unit_length + 2;
    *(char *)mempcpy(key, title, title_length) = '\0';
    *(char *)mempcpy(key + title_length + 1, unit, unit_length) = '\0';

    struct rf_metric *known = RF_ITEM_FOR(&metrics->arena, metrics->known, key, bytes);
    if (!known)
        return &not_kept;
    if (!known->title) {
        known->title = known->hh.key;
        known->unit = known->title + title_length + 1;
        interpret(metrics, known);
    }
    return known;
}
