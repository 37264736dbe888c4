/* What a profile has seen so far, kept beside the run's file in case rafter is killed. */
#ifndef RF_API_COMMANDS_PROFILE_PARTIAL_RUN_H
#define RF_API_COMMANDS_PROFILE_PARTIAL_RUN_H

#include "api/outputs/names.h"

struct rf_partial_run {
    struct rf_request *request;
    /* Fills an empty run. It is called in a copy of the process, so it may use up its input. */
    enum rf_status (*make)(struct rf_request *request, struct rf_run *run, struct rf_error *err);

    char path[PATH_MAX]; /* empty until it has been saved */
};

/* As FILE.partial1, or the next number that was free at first. A failure is not reported, since the
 * whole run is still to come, and it leaves the last partial one as it was. */
void rf_partial_run_save(struct rf_partial_run *partial);

void rf_partial_run_remove(struct rf_partial_run *partial);

#endif
