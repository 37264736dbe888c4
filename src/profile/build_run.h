#pragma once

#include "profile/journal_totals.h"

/* Adds the process to a profile run. The recording is of no more use afterwards. */
enum rf_status rf_recording_to_run(struct rf_recording *recording, struct rf_run *run,
                                   struct rf_error *err);

/* Frees the finished recordings of helpers: processes that started CUDA, gave the card no work and
 * ended cleanly, beside another of their rank that did work. torch.compile has one. */
void rf_recordings_drop_helpers(struct rf_recording **list);
