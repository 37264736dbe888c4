/* A count cannot be called off, and one that is slow looks the same as one that hangs. */
#ifndef RF_PROFILE_HANG_H
#define RF_PROFILE_HANG_H

#include "profile/recording.h"

/* As long as PyTorch lets a collective take before it ends the job. */
#define RF_DEFAULT_TIMEOUT_S 600.0

/* Names a count that has taken a tenth of `timeout_s`, or a minute if that is later, and kills its
 * process at `timeout_s`. `elapsed_s` has passed since the last call. */
void rf_watch_for_hang(struct rf_recording *recording, double timeout_s, double elapsed_s);

#endif
