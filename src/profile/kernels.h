#pragma once

#include "profile/journal_totals.h"

/* Adds a finished recording's kernels to a run whose only process it is. `devices` gives each
 * ordinal's position in the run. Exhausted memory shows in one of the two arenas. */
void rf_recording_add_kernels(struct rf_recording *recording, const int devices[RF_MAX_DEVICES],
                              struct rf_run *run);
