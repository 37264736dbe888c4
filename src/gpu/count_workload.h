/* Counts a workload: one launch for each set of counters that its paths need. */
#pragma once

#include "gpu/workload.h"

struct rf_profiler;

enum {
    RF_MOST_MISSES = 3, /* launches unlike the survey's, after which no further set is joined */
    RF_MAX_COUNTED_LAUNCHES = RF_MAX_SETS + RF_MOST_MISSES + 2,
};

/* Fails only if the launch or the card does. Trouble with counting goes to out->uncounted. */
enum rf_status rf_count_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                 struct rf_reading *out, struct rf_error *err);

void rf_profiler_close(struct rf_profiler *profiler);
