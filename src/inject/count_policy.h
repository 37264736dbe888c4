/* Which launches are worth their count. Callers hold the index's lock. */
#pragma once

#include "inject/surveys.h"

void rf_policy_launched(struct rf_launch_group *group);
void rf_policy_launched_graph(struct rf_cuda_graph *graph);
void rf_policy_traced(struct rf_launch_group *group, double seconds);

bool rf_policy_wants_group(const struct rf_launch_group *group);
bool rf_policy_wants_graph(const struct rf_cuda_graph *graph);

/* For a launch that is wanted: the survey, a set that is owed, or RF_NO_SET after all. */
int rf_policy_choose_set(struct rf_launch_group *group, uint32_t device, rf_set_mask retired);

/* Why a graph whose launches have all been recorded cannot be counted, or NULL. */
const char *rf_policy_vet_graph(struct rf_cuda_graph *graph, double used_bytes);

void rf_policy_counted_group(struct rf_launch_group *group, const struct rf_count_result *count);

/* `counted_s` is the hardware's duration, summed over its kernels. */
void rf_policy_counted_graph(struct rf_cuda_graph *graph, double counted_s);

void rf_policy_replayed(double seconds_per_kernel);
void rf_policy_spend(double seconds);
double rf_policy_spent_s(void);
