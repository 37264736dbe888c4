/* Saves a run so that neither it nor an earlier one is lost by accident. */
#pragma once

#include "api/request.h"

/* Saves the run and, if it was measured now, says where. An earlier run of that name meets its
 * rf_fate_of, and is moved to PATH.bak1 too if someone else saved it meanwhile.
 *
 * A run that cannot have its place goes under a new name to the working or the temporary folder.
 * That is still a failure, whose message names both files. */
enum rf_status rf_run_deliver(const struct rf_request *request, const struct rf_run *run,
                              const char *path, struct rf_error *err);

/* Moves aside a bench run from before this command, which would pass a card that is now gone. */
void rf_stale_bench_retire(const struct rf_request *request, const char *path);

/* For steps that are all tried. Of their failures the last is left in *status and *err, and any
 * before it are said. */
void rf_failures_add(enum rf_status *status, struct rf_error *err, enum rf_status step,
                     const struct rf_error *step_err);
