/* A set has counters for many paths, and a probe uses one. Kept whole, their zeros would be half of
 * a run's file. */
#pragma once

#include "catalog/counter_plan.h"
#include "gpu/workload.h"

/* Leaves in the reading only the time, the memory levels and the paths of the known work. If the
 * work was not counted on just those paths, all of it stays, as evidence. */
void rf_keep_own_counters(const struct rf_plans *plans, struct rf_result *result);
