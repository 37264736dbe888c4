/* Times a workload between CUDA events. */
#pragma once

#include "gpu/workload.h"

/* The calls of a user's callback that are made beyond RF_MAX_TIMED_LAUNCHES. */
enum { RF_MAX_PROBING_LAUNCHES = 400 };

/* A user's callback may use any stream. If the card goes on working after the given one has
 * finished, each sample lasts until the whole context has. */
enum rf_status rf_time_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                struct rf_timing *out, struct rf_error *err);

enum { RF_MAX_RIVALS = 8 };

/* Gives the time of one launch of each of up to RF_MAX_RIVALS workloads of like size, whose code is
 * loaded. They take turns, so that a clock which falls under the load favours none of them. */
enum rf_status rf_time_in_turns(struct rf_gpu *gpu, const struct rf_workload *workloads,
                                size_t count, double *seconds, struct rf_error *err);
