/* Where bench's run and its report go. */
#pragma once

#include "api/request.h"
#include "fleet/fleet.h"

/* `node` is NULL unless it has been judged, and the report then has the verdict. */
enum rf_status rf_bench_output_write(struct rf_request *request, const struct rf_fleet *node,
                                     const struct rf_run *run, struct rf_error *err);

/* For devices `first` to `last`, which gave no run. It acts only on names with a host or a device
 * in them, which a fleet gathers. */
void rf_bench_output_retire(const struct rf_request *request, int first, int last);
