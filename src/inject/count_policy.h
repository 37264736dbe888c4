/* Which launches are worth their count. Callers hold the index's lock. */
#pragma once

#include "inject/card_counters.h"
#include "inject/kernel_index.h"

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

/* A survey or a replay starts new findings. Any other set joins those that it fits. */
void rf_surveys_add(struct rf_launch_group *group, const struct rf_count_result *count);

/* The next set for a launch on this card, or RF_NO_SET. `excluded` are those that cannot be had. */
int rf_surveys_owed(const struct rf_launch_group *group, uint32_t device, rf_set_mask excluded);

/* Tells when the program is timing launches with events, as autotuners do. A count there would make
 * one candidate look slow, and the autotuner would cache the wrong choice. */

/* Only events that can be timed are told of. */
void rf_stopwatch_created(CUevent event);
void rf_stopwatch_destroyed(CUevent event);
bool rf_stopwatch_knows(CUevent event);

void rf_stopwatch_recorded(CUevent event);
void rf_stopwatch_read(CUevent start, CUevent end);
void rf_stopwatch_waited(void);

/* At each launch of a kernel, and with NULL of a graph. */
void rf_stopwatch_launched(struct rf_launch_group *group);

/* Whether a launch of the group, or with NULL of a graph, would now be measured. */
bool rf_stopwatch_is_timing(const struct rf_launch_group *group);
