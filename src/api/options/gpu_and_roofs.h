/* What a run is held to, and what gives work to its kernels: --gpu, --roofs, --work and --counts.
 */
#pragma once

#include "analysis/attribute/stated_work.h"
#include "api/request.h"

struct rf_references {
    struct rf_spec gpu;
    struct rf_run *roofs;
    struct rf_run *counts;
    struct rf_stated_work *statements;
    size_t statement_count;
};

/* Points the request's report options at the card and the roofs. rf_references_free is needed after
 * a failure too. */
enum rf_status rf_references_read(struct rf_request *request, struct rf_references *out,
                                  struct rf_error *err);
void rf_references_free(struct rf_references *references);

/* First lets a profile's ranks borrow from each other. Warns of an option that matched nothing. */
enum rf_status rf_references_give_work(const struct rf_request *request,
                                       const struct rf_references *references, struct rf_run *run,
                                       struct rf_error *err);
