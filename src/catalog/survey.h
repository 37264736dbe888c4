/* What a live survey says of the work that no set of counters has covered. */
#pragma once

#include "catalog/counted_work.h"

/* Imported files never are: they have no witness with its peak. */
bool rf_is_surveyed(const struct rf_counters *counters);

/* Completes `counts`, which holds the operations found. `open` are the paths that lack a counter.
 */
void rf_bound_by_survey(struct rf_counts *counts, const struct rf_plan *plan,
                        const struct rf_counters *counters, double seconds, rf_path_set open);
