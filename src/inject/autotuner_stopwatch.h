/* Tells when the program is timing launches with events, as autotuners do. A count there would make
 * one candidate look slow, and the autotuner would cache the wrong choice. Callers hold the index's
 * lock. */
#pragma once

#include "inject/kernel_index.h"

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
