/* CUPTI may answer a refused profiler call by shutting down, and tracing with it. So before a
 * profiled program makes one, `rafter --try-counting DEVICE` counts a kernel of rafter's own. */
#pragma once

#include "base/base.h"

#define RF_TRIAL_OPTION "--try-counting"

struct rf_trial {
    bool has_counted;
    bool has_survived_sass;
    bool was_refused; /* by CUPTI, for a reason that will last */
    struct rf_error failure;
};

/* Writes a struct rf_trial to standard output after the survey, and another after the SASS set.
 * Fails only if writing does. */
enum rf_status rf_trial_run(const char *device, struct rf_error *err);
