/* Without replay CUPTI does not count a graph's kernels, and a count that lacked them would pass
 * for the whole launch. */
#pragma once

#include "gpu/cupti.h"
#include "gpu/workload.h"

/* Launches the workload once, and fills `obstacle` if it launches a graph, or if that cannot be
 * told. Fails only if the launch does. */
enum rf_status rf_watch_for_graphs(struct rf_gpu *gpu, const struct rf_cupti *cupti,
                                   const struct rf_workload *workload, struct rf_error *obstacle,
                                   struct rf_error *err);
