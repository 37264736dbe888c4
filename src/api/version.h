/* What this build of rafter is. */
#ifndef RF_API_VERSION_H
#define RF_API_VERSION_H

#include "api/command.h"

/* As "12.9"; empty in a build without CUDA. */
extern const char rf_cuda_version[];

/* Whether this build has the command in name only. */
bool rf_command_is_absent(const struct rf_command *command);

/* A writer for rf_output_write, with no subject. */
enum rf_status rf_version_write(FILE *out, const void *subject, struct rf_error *err);

#endif
