/* Reads a command's operand, which is a file or a folder of ranks' files. */
#pragma once

#include "api/request.h"
#include "import/jobs.h"

/* Adds its runs to the jobs, and notes in the request's document what it left out of a folder.
 * `label` is the operand's, from rf_operand_labels. */
enum rf_status rf_operand_load(struct rf_request *request, size_t operand, const char *label,
                               struct rf_loaded_jobs *jobs, struct rf_error *err);

/* The same as one run, in order of rank, which the caller frees. Refuses several jobs or cycles. */
enum rf_status rf_operand_load_job(struct rf_request *request, size_t operand, const char *label,
                                   struct rf_run **out, struct rf_error *err);
