#include "analysis/utilisation.h"

struct rf_utilisation rf_utilisation_of(const struct rf_lane *lane, const struct rf_device *devices,
                                        size_t device_count)
{
    const double least_known_share = 0.9;
    int pipe = RF_PIPE_TENSOR;
    for (int other = 0; other < RF_PIPE_COUNT; other++)
        if (lane->peak_s[other] > lane->peak_s[pipe])
            pipe = other;
    const double hfu = lane->has_peaks ? rf_percent(lane->peak_s[pipe], lane->wall_s) : RF_UNKNOWN;
    const bool is_whole = lane->known_s >= least_known_share * lane->kernels_s;
    const bool communicates = lane->communication_s > 0;
    double tensor_active = 0;
    double dram_active = 0;
    for (size_t i = 0; i < device_count; i++) {
        tensor_active += devices[i].tensor_active;
        dram_active += devices[i].dram_active;
    }
    return (struct rf_utilisation){
        .lane = lane,
        .kernels_s = rf_lane_kernels_s(lane),
        .idle_pct = rf_percent(lane->parts_s[RF_IDLE], lane->wall_s),
        .hfu_pct = is_whole ? hfu : RF_UNKNOWN,
        .hfu_at_least_pct = is_whole ? RF_UNKNOWN : hfu,
        .hfu_pipe = rf_is_known(hfu) ? pipe : -1,
        .counted_pct = rf_percent(lane->counted_s, lane->kernels_s),
        .communication_s = communicates ? lane->communication_s : RF_UNKNOWN,
        .exposed_communication_s =
            communicates ? lane->parts_s[RF_EXPOSED_COMMUNICATION] : RF_UNKNOWN,
        .c2c = communicates ? rf_ratio(lane->communication_s, lane->computing_s) : RF_UNKNOWN,
        .tensor_active_pct = rf_percent(tensor_active, (double)device_count),
        .dram_active_pct = rf_percent(dram_active, (double)device_count),
    };
}

static void explain(struct rf_job_totals *t, const struct rf_lanes *lanes, struct rf_arena *arena)
{
    const struct rf_lane *all = &lanes->total;
    if (rf_is_known(t->use.tensor_active_pct) || rf_is_known(t->use.dram_active_pct))
        rf_notes_add(arena, &t->notes,
                     "Tensor and DRAM activity are NVML's (GPM), for whole cards and whoever used "
                     "them. They are not operation counts.");
    if (rf_is_known(t->energy_j))
        rf_notes_add(arena, &t->notes,
                     "Energy and power are NVML's, summed over whole cards. They include idling, "
                     "counting, and any other process on the cards.");
    if (t->use.hfu_pipe >= 0 &&
        (all->known_s < 0.99 * all->kernels_s || all->parts_s[RF_FILTERED] > 0))
        rf_notes_add(arena, &t->notes,
                     "HFU is a lower bound: it has only the operations of kernels that were kept, "
                     "and whose work is known.");
    if (lanes->is_all_disturbed)
        rf_notes_add(arena, &t->notes,
                     "Counting went on for the whole job, so the ranks' communication and idle "
                     "times include waiting for it. Run more steps, or use --time-only.");
    else if (lanes->has_waited && all->communication_s > 0)
        rf_notes_add(arena, &t->notes,
                     "The other ranks waited while one counted. That is left out of the wall "
                     "time, but not out of their communication kernels' own rows.");
}

struct rf_job_totals rf_job_totals_of(const struct rf_run *run, const struct rf_lanes *lanes,
                                      struct rf_arena *arena)
{
    struct rf_job_totals t = {.use =
                                  rf_utilisation_of(&lanes->total, run->devices, run->device_count),
                              .command_s = run->wall_s};
    RF_EACH (p, run->processes, run->process_count) {
        t.launches += rf_known_or(p->launches, 0) + rf_known_or(p->counted_launches, 0);
        t.lost_launches += p->launches > 0 ? p->lost_launches : 0;
        t.counted_launches += rf_known_or(p->counted_launches, 0);
        t.counting_s += rf_known_or(p->counting_s, 0);
        t.tracing_cpu_s += rf_known_or(p->tracing_cpu_s, 0);
    }
    /* One card that is not known leaves the sum unknown. */
    for (size_t i = 0; i < run->device_count; i++) {
        t.energy_j += run->devices[i].energy_j;
        t.mean_power_w += rf_ratio(run->devices[i].energy_j, run->devices[i].energy_s);
    }
    if (!(t.energy_j > 0))
        t.energy_j = t.mean_power_w = RF_UNKNOWN;
    if (rf_run_is_trace(run))
        t.command_s = t.lost_launches = t.counted_launches = t.counting_s = t.tracing_cpu_s =
            RF_UNKNOWN;
    explain(&t, lanes, arena);
    return t;
}

size_t rf_wall_shares(const struct rf_lane *lane, struct rf_wall_share out[RF_PART_COUNT])
{
    const double *parts_s = lane->parts_s;
    const bool has_verdicts = parts_s[RF_AT_ROOF] + parts_s[RF_LATENCY_HEADROOM] > 0;
    size_t count = 0;
    for (int part = 0; part < RF_PART_COUNT && lane->wall_s > 0; part++)
        if (parts_s[part] != 0 || part <= (has_verdicts ? RF_COMPUTE_HEADROOM : RF_COPIES))
            out[count++] = (struct rf_wall_share){part, parts_s[part],
                                                  rf_percent(parts_s[part], lane->wall_s)};
    return count;
}
