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

/* Around any call that gives the card work. Entering waits for a count to end. Leaving does nothing
 * on a thread that is not inside. */
void rf_gate_enter(void);
void rf_gate_leave(void);

/* Waits for other threads' calls to return. On success the same thread must leave. */
bool rf_gate_close(double patience_s);

/* A capture begins inside the gate. */
void rf_gate_capture_begins(void);
void rf_gate_capture_ends(void);
bool rf_gate_has_capture(void);

/* Keeps other profiled processes of this host from counting at the same time. */
bool rf_gate_lock_host(double patience_s);
void rf_gate_unlock_host(void);

/* False, with the lock not taken, once CUPTI has failed. */
bool rf_lock_while_cupti_lives(pthread_mutex_t *lock);

/* The absolute time that pthread's timed waits take. */
struct timespec rf_deadline_in(double seconds);

/* Work that may be waiting for other cards, or for the host. Each is followed by an event, which
 * tells when it has ended without waiting for it. */

/* Right after the launch, on its thread. False if it cannot be followed. */
bool rf_in_flight_add(CUcontext context, CUstream stream, bool awaits_host);

/* Whether a kernel that waits for the host had not ended when last looked at. */
bool rf_in_flight_may_await_host(void);

/* Whether all have ended, or do within `patience_s`. It never waits for a kernel that
 * awaits the host. Not while any stream is being captured. */
bool rf_in_flight_drain(double patience_s);

void rf_in_flight_forget(CUcontext context);
