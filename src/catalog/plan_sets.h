/* The part of loading a plan that builds its single-pass sets. */
#pragma once

#include <jansson.h>

#include "catalog/plan.h"

/* Fills the plan's rates and sets from its file. Its operations must have been read. */
enum rf_status rf_plan_read_sets(struct rf_plan *plan, const json_t *file, struct rf_error *err);
