/* What follows from one measurement and the run that it is in. */
#pragma once

#include "analysis/launch_group.h"

/* A bandwidth figure means little unless the level that it names served the bytes. */
struct rf_traffic_check {
    double counted_pct; /* of the known bytes */
    bool disagrees;
    bool was_served_from_afar; /* over 10% came from the next level out */
};

struct rf_traffic_check rf_check_traffic(const struct rf_run *run, const struct rf_measurement *m);

struct rf_sustained_rate {
    const struct rf_measurement *m;
    double burst_ops_per_s; /* of the same work, with the same operands */
    double pct_of_burst;
};

struct rf_sustained_rate rf_sustained_rate_of(const struct rf_run *run,
                                              const struct rf_measurement *m);

/* The whole card's. */
struct rf_energy {
    const struct rf_measurement *m;
    double mean_power_w;
    double joules_per_op;
    double ops_per_s_per_w;
    bool is_rough; /* the counter was read for under a second */
};

struct rf_energy rf_energy_of(const struct rf_measurement *m);

struct rf_peer_copy {
    const struct rf_measurement *m;
    double from; /* the card's index */
    double pct_of_best;
};

/* `best_bytes_per_s` is what the first gives for the run. */
double rf_best_peer_rate(const struct rf_run *run);
struct rf_peer_copy rf_peer_copy_of(const struct rf_run *run, const struct rf_measurement *m,
                                    double best_bytes_per_s);
