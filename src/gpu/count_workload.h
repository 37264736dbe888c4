/* Counts a workload: one launch for each set of counters that its paths need. */
#pragma once

#include "gpu/counting.h"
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

/* graph_watch.c: launches the workload once, and fills `obstacle` if it launches a graph, or if
 * that cannot be told. Fails only if the launch does. */
enum rf_status rf_watch_for_graphs(struct rf_gpu *gpu, const struct rf_cupti *cupti,
                                   const struct rf_workload *workload, struct rf_error *obstacle,
                                   struct rf_error *err);

/* counter_images.c: a workload's name as it stands in a file's. */
struct rf_phrase rf_counter_image_stem(const char *name);

/* Writes STEM.SET.counters and CHIP.availability into the workload's folder, between the end of a
 * count and its close. For other cards and ranks than the first, STEM and CHIP are followed by
 * -gpuN and -rankN. */
enum rf_status rf_counter_images_keep(const struct rf_counting *counting,
                                      const struct rf_device *device,
                                      const struct rf_workload *workload, struct rf_error *err);
