/* Reads --gpu, --roofs, --work and --counts into the request's `references`. */
#pragma once

#include "api/request.h"

/* Only `runs` and `judged`. */
enum rf_status rf_given_runs_read(struct rf_request *request, struct rf_error *err);

/* Those and `roofs`. It fails if --roofs has no card with measured rates of its own. */
enum rf_status rf_given_roofs_read(struct rf_request *request, struct rf_error *err);

/* All of them, and points the request's report options at the card and the roofs. */
enum rf_status rf_references_read(struct rf_request *request, struct rf_error *err);
void rf_references_free(const struct rf_request *request);

/* First lets a profile's ranks borrow from each other. Warns of an option that matched nothing. */
enum rf_status rf_references_give_work(const struct rf_request *request, struct rf_run *run,
                                       struct rf_error *err);
