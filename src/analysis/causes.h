/* What a run shows about why a rate is low: a slower clock or less work in each, and the causes. */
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

/* The most telling first. */
enum rf_cause {
    RF_CAUSE_LOW_POWER_LIMIT,
    RF_CAUSE_HEAT,
    RF_CAUSE_HARDWARE_SLOWDOWN,
    RF_CAUSE_CLOCK_SETTING,
    RF_CAUSE_OTHER_PROCESS,
    RF_CAUSE_NARROW_LINK,
    RF_CAUSE_ECC,
    RF_CAUSE_POWER_CAP,
    RF_CAUSE_COUNT,
};

typedef unsigned rf_cause_set;
#define RF_CAUSE_BIT(cause) (1U << (cause))

enum { RF_CAUSE_TEXT_BYTES = 400, RF_THROTTLE_COUNT = 7 };

/* NVML's throttle reasons, as a run names them. */
extern const struct rf_throttle {
    const char *reason;
    enum rf_cause cause;
} rf_throttles[RF_THROTTLE_COUNT];

/* Whether a comma-separated list of throttle reasons has this one. */
bool rf_throttle_has(const char *throttle, const char *reason);

/* The causes that NVML's throttle reasons name. */
rf_cause_set rf_causes_in_throttle(const char *throttle);

/* The causes that NVML named in most of the later samples, or with none in the one reading. */
rf_cause_set rf_lasting_causes(const struct rf_run *run, const struct rf_measurement *m);

/* Everything on record that can slow a probe of this kind. */
rf_cause_set rf_causes_of(const struct rf_run *run, const struct rf_measurement *m);

/* Those that fit the split: a power cap does not explain lost work at a full clock. */
rf_cause_set rf_causes_fitting(rf_cause_set causes, struct rf_shortfall split);

bool rf_link_is_narrow(const struct rf_device *device);

/* The first one's name in CSV and JSON; "none" for an empty set. */
const char *rf_cause_key(rf_cause_set causes);

/* In words, with the device's figures. */
void rf_causes_describe(rf_cause_set causes, const struct rf_device *device,
                        char out[RF_CAUSE_TEXT_BYTES]);

struct rf_low_rate {
    const struct rf_measurement *m;
    enum rf_level level; /* none for a path */
    double pct_of_datasheet, clock_pct, work_per_clock_pct;
    bool has_usual_loss; /* of work per clock, as every GEMM has */
    const char *cause;
    char explanation[RF_CAUSE_TEXT_BYTES];
};

/* False if the measurement does not count as below its datasheet. */
bool rf_explain_low_rate(const struct rf_run *run, const struct rf_spec *spec,
                         const struct rf_measurement *m, struct rf_low_rate *out);
