/* Events on a stream do not see work on a non-blocking one, and would time only its enqueuing. */
#pragma once

#include "gpu/workload.h"

/* The calls of the callback that it makes beyond RF_MAX_TIMED_LAUNCHES. */
enum { RF_MAX_PROBING_LAUNCHES = 400 };

/* As rf_time_workload, for a callback that may use any stream. If the card goes on working after
 * the given one has finished, each sample lasts until the whole context has. */
enum rf_status rf_time_on_any_stream(struct rf_gpu *gpu, const struct rf_workload *workload,
                                     struct rf_timing *out, struct rf_error *err);
