/* Readies the card for a count, without ever holding the program up for good. */
#pragma once

#include "inject/host_process.h"

extern const char rf_during_capture[];

/* Each of these returns what stood in the way, or NULL. After a wait in vain, they wait for nothing
 * during twenty times as long. Calls must not overlap. */

/* On success the gate is closed and the host is locked. */
const char *rf_quiet_claim(void);
void rf_quiet_release(void);

/* Lets the context's queued work end. */
const char *rf_quiet_drain(CUcontext context);

/* The time waited in vain since the last call. */
double rf_quiet_take_wasted_s(void);
