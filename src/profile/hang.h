/* A count cannot be called off, and one that is slow looks the same as one that hangs. */
#pragma once

#include "profile/journal_totals.h"

/* Leaves the limit to what is known of the launch. */
#define RF_DEFAULT_TIMEOUT_S INFINITY

/* Names a count that has taken a minute, and kills its process at `timeout_s`. `elapsed_s` has
 * passed since the last call. */
void rf_watch_for_hang(struct rf_recording *recording, double timeout_s, double elapsed_s);

/* For Ctrl-C. A held launch keeps a program such as Python from acting on the signal itself. */
void rf_give_up_overdue_count(struct rf_recording *recording);
