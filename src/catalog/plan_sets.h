/* The part of loading a plan that builds its single-pass sets. */
#ifndef RF_CATALOG_PLAN_SETS_H
#define RF_CATALOG_PLAN_SETS_H

#include <jansson.h>

#include "catalog/plan.h"

/* Fills the plan's rates and sets from its file. Its operations must have been read. */
enum rf_status rf_plan_read_sets(struct rf_plan *plan, const json_t *file, struct rf_error *err);

#endif
