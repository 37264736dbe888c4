/* What the counts of a group have found so far, and which set it is still owed. Callers hold the
 * index's lock. */
#pragma once

#include "inject/counters.h"
#include "inject/kernel_index.h"

/* One launch's count. */
struct rf_count_result {
    const struct rf_chip_sets *chip;
    uint32_t device;
    int set;
    struct rf_count_reading reading;
};

/* A survey or a replay starts new findings. Any other set joins those that it fits. */
void rf_surveys_add(struct rf_launch_group *group, const struct rf_count_result *count);

/* After a set that follows the survey has failed. */
void rf_surveys_miss(struct rf_launch_group *group, int set);

/* The next set for a launch on this card, or RF_NO_SET. `excluded` are those that cannot be had. */
int rf_surveys_owed(const struct rf_launch_group *group, uint32_t device, rf_set_mask excluded);
