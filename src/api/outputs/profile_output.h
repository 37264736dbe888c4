/* Where a profile's run and report go. Standard output is the command's. */
#ifndef RF_API_OUTPUTS_PROFILE_OUTPUT_H
#define RF_API_OUTPUTS_PROFILE_OUTPUT_H

#include "api/outputs/result_files.h"

/* Tries everything, so that one failure does not cost the rest. Applies --redact to the run. */
enum rf_status rf_profile_output_write(const struct rf_result_files *files, struct rf_run *run,
                                       const struct rf_report_options *options,
                                       struct rf_error *err);

#endif
