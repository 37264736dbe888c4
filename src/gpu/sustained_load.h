/* Keeps a card under one load, with no pause, and follows its rate and its sensors. */
#pragma once

#include "gpu/sustained_series.h"
#include "gpu/workload.h"

enum { RF_CHECK_SLOTS = 17 }; /* so many checks can be on their way at once */

struct rf_sustained_load {
    const struct rf_workload *workload;
    double launch_s; /* roughly */
    double least_s;
    double most_s; /* if the rate is still moving; at most twice least_s */

    /* The first only enqueues; the second is called when that work is done. Both may be NULL. */
    enum rf_status (*start_check)(void *user, unsigned slot);
    enum rf_status (*finish_check)(void *user, unsigned slot);
    void (*on_progress)(void *user);
    void *user;
};

/* After a failure, the series tells how far the load got. */
enum rf_status rf_sustain_workload(struct rf_gpu *gpu, const struct rf_sustained_load *load,
                                   struct rf_series *out, struct rf_error *err);
