/* What the counts of a group have found so far, and which set it is still owed. Callers hold the
 * index's lock. */
#pragma once

#include "inject/card_counters.h"
#include "inject/kernel_index.h"

/* A survey or a replay starts new findings. Any other set joins those that it fits. */
void rf_surveys_add(struct rf_launch_group *group, const struct rf_count_result *count);

/* The next set for a launch on this card, or RF_NO_SET. `excluded` are those that cannot be had. */
int rf_surveys_owed(const struct rf_launch_group *group, uint32_t device, rf_set_mask excluded);
