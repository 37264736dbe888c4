/* Which counted launch, if any, stands for a traced one. docs/profile.md gives the rules. */
#pragma once

#include "profile/journal_totals.h"

/* Files a copy of the sample under its group and shape, and returns it, or NULL. */
const struct rf_sample *rf_sample_file(struct rf_recording *recording, uint32_t group,
                                       const struct rf_sample *sample);

/* Once every sample is filed. */
const struct rf_sample *rf_sample_for(const struct rf_recording *recording,
                                      const struct rf_duration_bin *bin);

/* Whether three quarters of its traced launches, if it has any, took the same time. */
bool rf_group_has_usual_time(const struct rf_recorded_group *group);
