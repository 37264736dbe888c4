/* Why a measured rate is below the datasheet's: a slower clock, or less work in each clock. */
#pragma once

#include "catalog/spec.h"

/* A share of this or more has lost nothing. */
#define RF_NEARLY_ALL 0.98

/* NVML's clock lags, so a burst's split cannot be relied on unless the kernel read the clock. */
bool rf_clock_is_reliable(const struct rf_measurement *m);

/* Fractions of 1, whose product is the rate over the datasheet's. Either may be above 1, and both
 * are unknown where the clock was not recorded, or is NVML's reading of a burst. */
struct rf_shortfall {
    double clock;
    double work_per_clock;
};

/* For a measurement of a path. */
struct rf_shortfall rf_shortfall_of(const struct rf_spec *spec, const struct rf_measurement *m);

/* What the card can do at the measurement's clock. Unknown where the shortfall is. */
double rf_theory_for(const struct rf_spec *spec, const struct rf_measurement *m);
