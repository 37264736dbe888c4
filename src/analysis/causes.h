/* What a run shows about why a rate is low. */
#pragma once

#include "analysis/shortfall.h"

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
