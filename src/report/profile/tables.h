/* The tables that only a run with a wall time has. The section's device and roofs mean nothing. */
#pragma once

#include "analysis/lanes.h"
#include "analysis/ranges.h"
#include "analysis/utilisation.h"
#include "report/profile/job.h"

void rf_add_wall_time(const struct rf_job *job, const struct rf_job_totals *totals);
void rf_add_processes(const struct rf_section *section, const struct rf_lanes *lanes,
                      const struct rf_ranks *ranks);
void rf_add_ranges(const struct rf_section *section, const struct rf_range_totals *ranges,
                   size_t count);
