/* Gives a counted launch the card to itself. Other threads' launches would be counted with it or
 * go untimed, their copies would add to its traffic, or be undone by a replay, and a stream
 * capture would be broken by the wait. */
#pragma once

#include <pthread.h>

#include "inject/host_process.h"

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
