/* Where a profile's run and report go. Standard output is the command's. */
#ifndef RF_API_COMMANDS_PROFILE_OUTPUT_H
#define RF_API_COMMANDS_PROFILE_OUTPUT_H

#include "api/request.h"

/* Tries everything, so that one failure does not cost the rest. Applies --redact to the run. */
enum rf_status rf_profile_output_write(struct rf_request *request, struct rf_run *run,
                                       struct rf_error *err);

#endif
