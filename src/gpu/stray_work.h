/* Events on a stream do not see work on a non-blocking one, and would time only its enqueuing. */
#ifndef RF_GPU_STRAY_WORK_H
#define RF_GPU_STRAY_WORK_H

#include "gpu/workload.h"

/* Fails if the card goes on working after the stream has finished the workload's launches. It
 * launches up to three batches of the size that `timing` had. */
enum rf_status rf_refuse_stray_work(struct rf_gpu *gpu, const struct rf_workload *workload,
                                    const struct rf_timing *timing, struct rf_error *err);

#endif
