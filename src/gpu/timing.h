/* Times a workload between CUDA events. */
#pragma once

#include "gpu/workload.h"

enum rf_status rf_time_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                struct rf_timing *out, struct rf_error *err);

enum { RF_MAX_RIVALS = 8 };

/* Gives the time of one launch of each of up to RF_MAX_RIVALS workloads of like size, whose code is
 * loaded. They take turns, so that a clock which falls under the load favours none of them. */
enum rf_status rf_time_in_turns(struct rf_gpu *gpu, const struct rf_workload *workloads,
                                size_t count, double *seconds, struct rf_error *err);
