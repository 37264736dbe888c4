/* Where a profile's wall time went, and its headline figures. */
#include "report/profile/tables.h"

static const struct rf_old_column parts_view[] = {
    {"label", "Spent on", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"pct", "Share", RF_CELL_PERCENT},
    {"seconds", "Time", RF_CELL_SECONDS},
    {0},
};

static const struct rf_table_layout parts_layout = {
    .key = "wall_time",
    .title = "Where the wall time went, summed over cards",
    .csv_header = "part,label,seconds,pct,run",
    .old_view = parts_view,
    .place = RF_BEFORE_CHART,
    .bar_key = "pct",
};

static const struct rf_old_column totals_view[] = {
    {"wall_s", "Wall time", RF_CELL_SECONDS},
    {"run", "Run", RF_CELL_NAME},
    {"hfu_pct", "HFU", RF_CELL_PERCENT},
    {"hfu_at_least_pct", "HFU at least", RF_CELL_PERCENT},
    {"hfu_pipe", "Busiest pipe", RF_CELL_TEXT},
    {"counted_pct", "Counts cover", RF_CELL_PERCENT},
    {"communication_s", "Communication", RF_CELL_SECONDS},
    {"c2c", "Comm/compute", RF_CELL_RATIO},
    {"tensor_active_pct", "Tensor active", RF_CELL_PERCENT},
    {"dram_active_pct", "DRAM active", RF_CELL_PERCENT},
    {"energy_j", "Energy", RF_CELL_JOULES},
    {"mean_power_w", "Mean power", RF_CELL_WATTS},
    {"counting_s", "Counting cost", RF_CELL_SECONDS},
    {"tracing_cpu_s", "Tracing cost", RF_CELL_SECONDS},
    {0},
};

static const struct rf_table_layout totals_layout = {
    .key = "totals",
    .title = "Utilisation, and the cost of profiling",
    .csv_header =
        "wall_s,hfu_pct,hfu_pipe,counted_pct,computing_s,communication_s,exposed_communication_s,"
        "c2c,"
        "tensor_active_pct,dram_active_pct,command_s,disturbed_s,counting_s,tracing_cpu_s,launches,"
        "lost_launches,counted_launches,run,energy_j,mean_power_w,hfu_at_least_pct",
    .old_view = totals_view,
    .place = RF_BEFORE_CHART,
};

static const struct {
    const char *key;
    const char *label;
    bool is_always_shown;
} parts[RF_PART_COUNT] = {
    [RF_IDLE] = {"idle", "Idle", true},
    [RF_EXPOSED_COMMUNICATION] = {"exposed_communication", "Exposed communication", true},
    [RF_COPIES] = {"copies", "Copies", true},
    [RF_AT_ROOF] = {"at_roof", "Kernels at their roof", false},
    [RF_MEMORY_HEADROOM] = {"memory_headroom", "Headroom in memory-bound kernels", false},
    [RF_COMPUTE_HEADROOM] = {"compute_headroom", "Headroom in compute-bound kernels", false},
    [RF_LATENCY_HEADROOM] = {"latency_headroom", "Headroom in kernels far from every roof", false},
    [RF_UNJUDGED] = {"unjudged", "Kernels without a verdict", false},
    [RF_FILTERED] = {"filtered", "Kernels left out by the filter", false},
};

static const char *const pipe_names[RF_PIPE_COUNT] = {[RF_PIPE_FP64] = "fp64",
                                                      [RF_PIPE_FP32] = "fp32",
                                                      [RF_PIPE_HALF] = "half",
                                                      [RF_PIPE_TENSOR] = "tensor"};

/* With no verdict at all, the parts that need one are not known, and have no rows. */
static void add_parts(const struct rf_section *section, const struct rf_lane *total)
{
    const bool has_verdicts = total->parts_s[RF_AT_ROOF] + total->parts_s[RF_LATENCY_HEADROOM] > 0;
    rf_document_table(section->document, &parts_layout);
    for (int part = 0; part < RF_PART_COUNT && total->wall_s > 0; part++) {
        if (!parts[part].is_always_shown && total->parts_s[part] == 0 &&
            !(has_verdicts && part <= RF_COMPUTE_HEADROOM))
            continue;
        const struct rf_row row = rf_section_row(section, &parts_layout);
        rf_row_text(row, "part", parts[part].key);
        rf_row_text(row, "label", parts[part].label);
        rf_row_number(row, "seconds", total->parts_s[part]);
        rf_row_number(row, "pct", rf_percent(total->parts_s[part], total->wall_s));
    }
}

static void add_costs(struct rf_row row, const struct rf_run *run)
{
    struct rf_process sum = {0};
    for (const struct rf_process *p = run->processes; p < run->processes + run->process_count;
         p++) {
        sum.counting_s += rf_known_or(p->counting_s, 0);
        sum.tracing_cpu_s += rf_known_or(p->tracing_cpu_s, 0);
        sum.launches += rf_known_or(p->launches, 0);
        sum.lost_launches += p->launches > 0 ? p->lost_launches : 0;
        sum.counted_launches += rf_known_or(p->counted_launches, 0);
    }
    rf_row_number(row, "command_s", run->wall_s);
    rf_row_number(row, "counting_s", sum.counting_s);
    rf_row_number(row, "tracing_cpu_s", sum.tracing_cpu_s);
    rf_row_number(row, "launches", sum.launches + sum.counted_launches);
    rf_row_number(row, "lost_launches", sum.lost_launches);
    rf_row_number(row, "counted_launches", sum.counted_launches);
}

static void add_activity(struct rf_row row, const struct rf_run *run)
{
    double tensor = 0;
    double dram = 0;
    for (size_t i = 0; i < run->device_count; i++) {
        tensor += run->devices[i].tensor_active;
        dram += run->devices[i].dram_active;
    }
    rf_row_number(row, "tensor_active_pct", rf_percent(tensor, (double)run->device_count));
    rf_row_number(row, "dram_active_pct", rf_percent(dram, (double)run->device_count));
    if (rf_is_known(tensor) || rf_is_known(dram))
        rf_document_note(row.document, "Tensor and DRAM activity are NVML's (GPM), for whole cards "
                                       "and whoever used them. They are not operation counts.");
}

/* One card that is not known leaves the sum unknown. */
static void add_energy(struct rf_row row, const struct rf_run *run)
{
    double energy_j = 0;
    double power_w = 0;
    for (size_t i = 0; i < run->device_count; i++) {
        energy_j += run->devices[i].energy_j;
        power_w += rf_ratio(run->devices[i].energy_j, run->devices[i].energy_s);
    }
    if (!(energy_j > 0))
        return;
    rf_row_number(row, "energy_j", energy_j);
    rf_row_number(row, "mean_power_w", power_w);
    rf_document_note(row.document, "Energy and power are NVML's, summed over whole cards. They "
                                   "include idling, counting, and any other process on the cards.");
}

static void add_totals(const struct rf_section *section, const struct rf_lane *total)
{
    const struct rf_row row = rf_section_row(section, &totals_layout);
    enum rf_pipe pipe;
    const double hfu = rf_lane_least_hfu(total, &pipe);
    const bool is_whole = rf_is_known(rf_lane_hfu(total));
    rf_row_number(row, "wall_s", total->wall_s);
    rf_row_number(row, is_whole ? "hfu_pct" : "hfu_at_least_pct", 100 * hfu);
    rf_row_text(row, "hfu_pipe", rf_is_known(hfu) ? pipe_names[pipe] : NULL);
    rf_row_number(row, "counted_pct", rf_percent(total->counted_s, total->kernels_s));
    rf_row_number(row, "computing_s", total->computing_s);
    rf_row_number(row, "disturbed_s", total->disturbed_s);
    if (total->communication_s > 0) {
        rf_row_number(row, "communication_s", total->communication_s);
        rf_row_number(row, "exposed_communication_s", total->parts_s[RF_EXPOSED_COMMUNICATION]);
        rf_row_number(row, "c2c", rf_ratio(total->communication_s, total->computing_s));
    }
    add_activity(row, section->run);
    add_energy(row, section->run);
    add_costs(row, section->run);
    if (rf_is_known(hfu) &&
        (total->known_s < 0.99 * total->kernels_s || total->parts_s[RF_FILTERED] > 0))
        rf_document_note(section->document, "HFU is a lower bound: it has only the operations of "
                                            "kernels that were kept, and whose work is known.");
}

void rf_add_wall_time(const struct rf_section *section, const struct rf_lanes *lanes)
{
    const struct rf_lane total = rf_lanes_total(lanes, -1);
    add_parts(section, &total);
    rf_document_table(section->document, &totals_layout);
    if (lanes->count == 0) {
        rf_document_note(section->document, "No kernel or copy was recorded.");
        return;
    }
    add_totals(section, &total);
    rf_document_fact(
        section->document, "Time",
        "the command ran for %.3g s; wall time below is from the first GPU work to the "
        "last, or the window, less %.3g s that counting disturbed",
        section->run->wall_s, total.disturbed_s);
    if (lanes->is_all_disturbed)
        rf_document_note(section->document,
                         "Counting went on for the whole job, so the ranks' communication and idle "
                         "times include waiting for it. Run more steps, or use --time-only.");
    else if (lanes->has_waited && total.communication_s > 0)
        rf_document_note(section->document,
                         "The other ranks waited while one counted. That is left out of the wall "
                         "time, but not out of their communication kernels' own rows.");
}
