/* What an output may replace. It never replaces an input or the command's other output, and only a
 * run replaces a run. Files are compared, and not the ways in which they are spelt. */
#pragma once

#include "api/request.h"

/* Each path may be NULL. */
enum rf_status rf_spare_inputs(const struct rf_request *request, const char *path,
                               struct rf_error *err);
enum rf_status rf_spare_run(const char *report_path, struct rf_error *err);

/* For a file that was found in a folder, and read. */
enum rf_status rf_spare_found_input(const struct rf_request *request, const char *path,
                                    struct rf_error *err);

/* All the rules, and whether both files can be written. */
enum rf_status rf_outputs_check(const struct rf_request *request, const char *report_path,
                                const char *run_path, struct rf_error *err);

/* Whether a run file is there. *out is then the run, for the caller to free, or NULL if it cannot
 * be read, as a newer rafter's cannot. */
bool rf_earlier_run(const char *path, struct rf_run **out);

/* replacing_runs.c: what becomes of a saved run when a new one is given its name. */
enum rf_fate {
    RF_IS_REPLACED,    /* the new run has all that it had */
    RF_IS_MOVED_ASIDE, /* to a backup */
    RF_OUTRANKS_EMPTY, /* it stays, since the new run holds no GPU work */
    RF_OUTRANKS_COPY,  /* it stays, since the new run is of another kind and can be made again */
};

/* `earlier` is NULL for a run file that cannot be read. */
enum rf_fate rf_fate_of(const struct rf_request *request, const struct rf_run *earlier,
                        const struct rf_run *run);

/* By this command, and so not to be had again from a file. */
bool rf_is_measured_by(const struct rf_request *request, const struct rf_run *run);

/* A profile's measurements and its probes' kernels are only its roofs, and no results. */
size_t rf_result_count(const struct rf_run *run);
