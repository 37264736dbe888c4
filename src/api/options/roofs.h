/* --roofs, which may be repeated: the runs that it names, and what fleet makes of their cards. */
#pragma once

#include "api/request.h"
#include "fleet/measured_cards.h"

struct rf_given_runs {
    struct rf_run **runs;
    size_t count; /* 0 without the option */
    struct rf_measured_cards judged;
};

/* rf_given_runs_free is needed after a failure too. */
enum rf_status rf_given_runs_read(const struct rf_request *request, struct rf_given_runs *out,
                                  struct rf_error *err);
void rf_given_runs_free(struct rf_given_runs *given);

/* One run of the cards that have measured rates of their own, the healthiest first; NULL without
 * the option. It fails if there is no such card. The caller frees *out, after a failure too. */
enum rf_status rf_given_roofs_read(const struct rf_request *request, struct rf_run **out,
                                   struct rf_error *err);
