/* CUPTI's raw counter images, with which its host library can evaluate a count again on a machine
 * that has no GPU. */
#pragma once

#include "gpu/counting.h"
#include "gpu/workload.h"

/* A workload's name as it stands in a file's. */
struct rf_phrase rf_counter_image_stem(const char *name);

/* Writes STEM.SET.counters and CHIP.availability into the workload's folder, between the end of a
 * count and its close. For other cards and ranks than the first, STEM and CHIP are followed by
 * -gpuN and -rankN. */
enum rf_status rf_counter_images_keep(const struct rf_counting *counting,
                                      const struct rf_device *device,
                                      const struct rf_workload *workload, struct rf_error *err);
