/* Where bench's run and its report go. */
#pragma once

#include "api/request.h"

/* Applies --redact to the request's run. The report has the verdict of its fleet, if it has one. */
enum rf_status rf_bench_output_write(struct rf_request *request, struct rf_error *err);

/* For devices `first` to `last`, which gave no run. It acts only on names with a host or a device
 * in them, which a fleet gathers. */
void rf_bench_output_retire(const struct rf_request *request, int first, int last);
