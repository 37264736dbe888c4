/* Saves a run so that neither it nor an earlier one is lost by accident. */
#ifndef RF_API_OUTPUTS_SAVING_H
#define RF_API_OUTPUTS_SAVING_H

#include <limits.h>
#include <sys/types.h>

#include "api/command.h"
#include "run/run.h"

/* Saves the run and, if it was measured now, says where. An earlier run of that name meets its
 * rf_fate_of, and is moved to PATH.bak1 too if someone else saved it meanwhile.
 *
 * A run that cannot have its place goes under a new name to the working or the temporary folder.
 * That is still a failure, whose message names both files. */
enum rf_status rf_run_deliver(const struct rf_arguments *arguments, const struct rf_run *run,
                              const char *path, struct rf_error *err);

/* Moves aside a bench run from before this command, which would pass a card that is now gone. */
void rf_stale_bench_retire(const struct rf_arguments *arguments, const char *path);

/* Makes the first of STEM1ENDING, STEM2ENDING and so on that did not exist, as an empty file, so
 * that nobody else can take its name. */
bool rf_name_reserve(const char *stem, const char *ending, mode_t mode, char out[PATH_MAX]);

/* "rafter-COMMAND-DATE-TIME-PID.json", for the time when the command began. */
struct rf_phrase rf_default_run_name(const struct rf_arguments *arguments);

#endif
