/* The least work that something takes, and the roofs that turn it into a least time. */
#pragma once

#include "run/path.h"

struct rf_cost {
    double ops;
    double bytes;
};

/* One card, on one path. */
struct rf_machine {
    double ops_per_s;
    double bytes_per_s;
    double memory_bytes;
};

static inline double rf_floor_s(struct rf_cost cost, struct rf_machine machine)
{
    return fmax(cost.ops / machine.ops_per_s, cost.bytes / machine.bytes_per_s);
}

static inline bool rf_is_compute_bound(struct rf_cost cost, struct rf_machine machine)
{
    return cost.ops / machine.ops_per_s >= cost.bytes / machine.bytes_per_s;
}

/* The least size up to 2^31 at which the subject is compute-bound, as it then is at all larger
 * ones; or unknown. */
double rf_ridge_size(struct rf_cost (*cost_at)(double size, const void *subject),
                     const void *subject, struct rf_machine card);
