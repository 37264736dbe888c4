/* Work that may be waiting for other cards, or for the host. Each is followed by an event, which
 * tells when it has ended without waiting for it. */
#pragma once

#include "inject/host_process.h"

/* Right after the launch, on its thread. False if it cannot be followed. */
bool rf_in_flight_add(CUcontext context, CUstream stream, bool awaits_host);

/* Whether a kernel that waits for the host had not ended when last looked at. */
bool rf_in_flight_may_await_host(void);

/* Whether all have ended, or do within `patience_s`. It never waits for a kernel that
 * awaits the host. Not while any stream is being captured. */
bool rf_in_flight_drain(double patience_s);

void rf_in_flight_forget(CUcontext context);
