/* CUPTI may answer a refused profiler call by shutting down, and tracing with it. So before a
 * profiled program makes one, `rafter --try-counting DEVICE` counts a kernel of rafter's own. */
#ifndef RF_GPU_TRIAL_H
#define RF_GPU_TRIAL_H

#include "core/base.h"

#define RF_TRIAL_OPTION "--try-counting"

/* Between two builds that are one. */
struct rf_trial {
    bool has_counted;
    bool was_refused; /* by CUPTI, for a reason that will last */
    struct rf_error failure;
};

/* Writes a struct rf_trial to standard output, and fails only if that does. */
enum rf_status rf_trial_run(const char *device, struct rf_error *err);

#endif
