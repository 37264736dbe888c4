/* How well a job, or one of its lanes, used its time. */
#pragma once

#include "analysis/lanes.h"
#include "base/notes.h"

struct rf_utilisation {
    const struct rf_lane *lane;
    double kernels_s;
    double idle_pct;
    /* Hardware FLOP utilisation: the busiest pipe's time at its peak, over the wall time. It is
     * only a lower bound where over a tenth of the kernels' time has unknown operations. */
    double hfu_pct;
    double hfu_at_least_pct;
    int hfu_pipe; /* or -1 */
    double counted_pct;
    double communication_s; /* these three are unknown where there was none */
    double exposed_communication_s;
    double c2c;
    double tensor_active_pct;
    double dram_active_pct;
};

/* The devices are those that the lane is on. */
struct rf_utilisation rf_utilisation_of(const struct rf_lane *lane, const struct rf_device *devices,
                                        size_t device_count);

struct rf_job_totals {
    struct rf_utilisation use;
    double command_s;
    double energy_j;
    double mean_power_w;
    double launches; /* traced or counted; these are sums over processes */
    double lost_launches;
    double counted_launches;
    double counting_s;
    double tracing_cpu_s;
    struct rf_notes notes;
};

struct rf_job_totals rf_job_totals_of(const struct rf_run *run, const struct rf_lanes *lanes,
                                      struct rf_arena *arena);

struct rf_wall_share {
    enum rf_wall_part part;
    double seconds;
    double pct;
};

/* Returns how many parts are known. With no verdict at all, those that need one are not. */
size_t rf_wall_shares(const struct rf_lane *lane, struct rf_wall_share out[RF_PART_COUNT]);
