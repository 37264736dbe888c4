/* Puts the counter sets that were taken on different launches of a group together. */
#pragma once

#include "profile/journal_totals.h"

/* Adds each further set's counters to the surveys that it fits. Once, before samples are filed. */
void rf_recording_join_sets(struct rf_recording *recording);

/* How long a launch for a further set would have taken, or unknown. After the above. */
double rf_further_launch_s(const struct rf_recording *recording,
                           const struct rf_counted_launch *launch);
