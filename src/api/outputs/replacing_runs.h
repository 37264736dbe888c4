/* What becomes of a saved run when a new one is given its name. */
#pragma once

#include "api/request.h"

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
