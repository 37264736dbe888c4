/* What a metric's name and unit mean, worked out once for each pair that a file holds. */
#pragma once

#include "catalog/counted_work.h"

enum rf_metric_target {
    RF_NOT_KEPT,
    RF_TO_COUNTER,
    RF_TO_KERNEL, /* a number at `offset` in its rf_kernel */
    RF_TO_DEVICE, /* the same, in its rf_device */
    RF_TO_CARD_NAME,
};

struct rf_metric {
    enum rf_metric_target target;
    const char *title; /* as the file has it */
    const char *unit;
    const char *name; /* NVIDIA's; equal names are one pointer, and the run owns it */
    bool has_valid_unit;
    int exponent; /* to base units */
    size_t offset;
    enum rf_metric_kind kind;
    bool is_clock;
};

struct rf_metrics {
    struct rf_arena *names; /* the run's */
    struct rf_arena arena;
    struct rf_plans plans;
    struct rf_known_metric *known;
};

void rf_metrics_free(struct rf_metrics *metrics);

/* Never NULL: without memory the metric is not kept, and the arena remembers why. */
const struct rf_metric *rf_metrics_find(struct rf_metrics *metrics, const char *title,
                                        const char *unit);
