/* What a long load did, period by period, and what it settled at. */
#pragma once

#include "base/stats.h"
#include "run/run.h"

/* Under a load that reaches the power cap, the clock swings for about this long at first. */
#define RF_SETTLING_S 3.0
#define RF_LEAST_SETTLED_LOAD_S (RF_SETTLING_S + 0.5)

struct rf_mean {
    double sum;
    double count;
};

/* A moment at which the energy counter moved. */
struct rf_energy_step {
    double joules; /* its new value; 0 if no step was seen */
    double at_s;
    double doubt_s; /* how far off at_s may be */
};

/* All zeros is an empty one. */
struct rf_period {
    double end_s; /* since the load began */
    double launches;
    double busy_s; /* with those launches, and without the checks between them */
    double idle_s; /* waiting for the host, or perhaps so */
    struct rf_mean sm_clock_hz, power_w, temperature_c;
    char throttle[128];         /* every reason that was seen */
    struct rf_energy_step step; /* the latest so far, which may lie in an earlier period */
};

struct rf_series {
    struct rf_period periods[RF_MAX_SAMPLES];
    size_t count;
};

/* What a load's figures describe: its second half, without the time that the clock takes to
 * settle. */
struct rf_settled {
    double launch_s; /* the mean */
    double spread;
    struct rf_conditions conditions;
    double steady_after_s; /* unknown if the rate was still moving */
    bool was_starved;      /* the host let the card stand idle */
    bool is_early;         /* the load was too short to leave that time out */
};

void rf_period_add_reading(struct rf_period *period, const struct rf_conditions *reading);
struct rf_conditions rf_period_conditions(const struct rf_period *period);

/* Periods `first` up to, and without, `end`, as one. */
struct rf_period rf_series_join(const struct rf_series *series, size_t first, size_t end);

/* Needs one period at least. */
struct rf_settled rf_series_settle(const struct rf_series *series);
