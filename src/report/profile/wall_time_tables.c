/* Where a profile's wall time went, and its headline figures. */
#include "report/profile/tables.h"

static const char *const part_keys[RF_PART_COUNT] = {"idle",
                                                     "exposed_communication",
                                                     "copies",
                                                     "at_roof",
                                                     "memory_headroom",
                                                     "compute_headroom",
                                                     "latency_headroom",
                                                     "unjudged",
                                                     "filtered"};

static const char *const part_labels[RF_PART_COUNT] = {
    [RF_IDLE] = "Idle",
    [RF_EXPOSED_COMMUNICATION] = "Exposed communication",
    [RF_COPIES] = "Copies",
    [RF_AT_ROOF] = "Kernels at their roof",
    [RF_MEMORY_HEADROOM] = "Headroom in memory-bound kernels",
    [RF_COMPUTE_HEADROOM] = "Headroom in compute-bound kernels",
    [RF_LATENCY_HEADROOM] = "Headroom in kernels far from every roof",
    [RF_UNJUDGED] = "Kernels without a verdict",
    [RF_FILTERED] = "Kernels left out by the filter",
};

#define RF_ROW struct rf_wall_share
static const struct rf_column share_columns[] = {
    {"part", RF_AT(part), .names = part_keys},
    {"label", RF_AT(part), .names = part_labels, RF_SHOW(1, "Spent on", TEXT)},
    {"seconds", RF_AT(seconds), RF_SHOW(4, "Time", SECONDS)},
    {"pct", RF_AT(pct), RF_SHOW(3, "Share", PERCENT), .roles = RF_IS_BAR},
    RF_RUN_COLUMN(2),
};
#undef RF_ROW

static const struct rf_table_layout shares_layout = {
    "wall_time", "Where the wall time went, summed over cards", RF_COLUMNS(share_columns),
    .place = RF_BEFORE_CHART};

static const char *const pipe_names[RF_PIPE_COUNT] = {"fp64", "fp32", "half", "tensor"};

#define RF_ROW struct rf_job_totals
static const struct rf_column totals_columns[] = {
    {"wall_s", RF_VIA(use.lane, wall_s), RF_SHOW(1, "Wall time", SECONDS)},
    {"hfu_pct", RF_AT(use.hfu_pct), RF_SHOW(3, "HFU", PERCENT)},
    {"hfu_pipe", RF_AT(use.hfu_pipe), .names = pipe_names, RF_SHOW(5, "Busiest pipe", TEXT)},
    {"counted_pct", RF_AT(use.counted_pct), RF_SHOW(6, "Counts cover", PERCENT)},
    {"computing_s", RF_VIA(use.lane, computing_s)},
    {"communication_s", RF_AT(use.communication_s), RF_SHOW(7, "Communication", SECONDS)},
    {"exposed_communication_s", RF_AT(use.exposed_communication_s)},
    {"c2c", RF_AT(use.c2c), RF_SHOW(8, "Comm/compute", RATIO)},
    {"tensor_active_pct", RF_AT(use.tensor_active_pct), RF_SHOW(9, "Tensor active", PERCENT)},
    {"dram_active_pct", RF_AT(use.dram_active_pct), RF_SHOW(10, "DRAM active", PERCENT)},
    {"command_s", RF_AT(command_s)},
    {"disturbed_s", RF_VIA(use.lane, disturbed_s)},
    {"counting_s", RF_AT(counting_s), RF_SHOW(13, "Counting cost", SECONDS)},
    {"tracing_cpu_s", RF_AT(tracing_cpu_s), RF_SHOW(14, "Tracing cost", SECONDS)},
    {"launches", RF_AT(launches)},
    {"lost_launches", RF_AT(lost_launches)},
    {"counted_launches", RF_AT(counted_launches)},
    RF_RUN_COLUMN(2),
    {"energy_j", RF_AT(energy_j), RF_SHOW(11, "Energy", JOULES)},
    {"mean_power_w", RF_AT(mean_power_w), RF_SHOW(12, "Mean power", WATTS)},
    {"hfu_at_least_pct", RF_AT(use.hfu_at_least_pct), RF_SHOW(4, "HFU at least", PERCENT)},
};

static const struct rf_table_layout totals_layout = {
    "totals", "Utilisation, and the cost of profiling", RF_COLUMNS(totals_columns),
    .place = RF_BEFORE_CHART};

void rf_add_wall_time(const struct rf_section *section, const struct rf_lanes *lanes,
                      const struct rf_job_totals *totals)
{
    struct rf_wall_share shares[RF_PART_COUNT];
    const size_t count = rf_wall_shares(&lanes->total, shares);
    rf_document_table(section->document, &shares_layout);
    for (size_t i = 0; i < count; i++)
        rf_section_add(section, &shares_layout, &shares[i]);
    rf_document_table(section->document, &totals_layout);
    if (lanes->count == 0) {
        rf_document_note(section->document, "No kernel or copy was recorded.");
        return;
    }
    rf_section_add(section, &totals_layout, totals);
    for (size_t i = 0; i < totals->notes.count; i++)
        rf_document_note(section->document, "%s", totals->notes.texts[i]);
    rf_document_fact(section->document, "Time",
                     "the command ran for %.3g s; wall time below is from the first GPU work to "
                     "the last, or the window, less %.3g s that counting disturbed",
                     totals->command_s, lanes->total.disturbed_s);
}
