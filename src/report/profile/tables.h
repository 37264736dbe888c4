/* What only a profile's report has. */
#ifndef RF_REPORT_PROFILE_TABLES_H
#define RF_REPORT_PROFILE_TABLES_H

#include "analysis/lanes.h"
#include "report/section.h"

/* For these the section's device and roofs mean nothing; `roofs` has an item per device. */
void rf_add_wall_time(const struct rf_section *section, const struct rf_lanes *lanes);
void rf_add_processes(const struct rf_section *section, const struct rf_lanes *lanes);
enum rf_status rf_add_ranges(const struct rf_section *section, const struct rf_groups *groups,
                             const struct rf_roofs *roofs, struct rf_error *err);

/* The lane that the other ranks wait for, or NULL. */
const struct rf_lane *rf_straggler(const struct rf_run *run, const struct rf_lanes *lanes,
                                   char *why, size_t size);

#endif
