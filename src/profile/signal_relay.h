/* Passes on to the command the signals that reached only us, so that it gets each of them once. A
 * thread does it, since the report may be under way while the command still runs. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "profile/signal_witness.h"

struct rf_relay {
    pid_t command_pid;
    struct rf_signal_witness witness;
    int signals; /* a signalfd */
    int stop;    /* an eventfd */
    pthread_t thread;
    bool is_running;
    atomic_bool was_told_to_end; /* a kill may follow; whoever acts on that clears it */
    atomic_bool was_interrupted; /* by Ctrl-C; likewise */
};

/* The caller has every signal blocked. It gets the mask `before` back, but for those that are
 * relayed. */
void rf_relay_start(struct rf_relay *relay, pid_t command_pid, const char *const *command,
                    const sigset_t *before);

/* Before the command's process is reaped, and its number is free. Those signals then do not end us,
 * since there are results to save; they only interrupt a call that waits. */
void rf_relay_stop(struct rf_relay *relay);
