/* The claims in one row of a table. */
#pragma once

#include "claims/claim.h"
#include "claims/read/table.h"

/* Adds at least one claim, so that no row goes unmentioned. */
enum rf_status rf_claim_table_read_row(struct rf_claim_table *table, struct rf_cells cells,
                                       const struct rf_context *headings,
                                       struct rf_decimal *decimal, struct rf_claims *claims,
                                       struct rf_error *err);
