/* Passes on to the command the signals that reached only us, so that it gets each of them once. A
 * thread does it, since the report may be under way while the command still runs. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "base/base.h"

/* A signal does not say whether it was sent to one process, to its group, or to every process of a
 * job in turn. The witness is an idle process that stands where the command does: what reaches it
 * has reached the command too. */

/* `rafter --witness PID WORD...` is that process. */
#define RF_SIGNAL_WITNESS_OPTION "--witness"

/* It sends the number of each signal as a byte. Any byte sent to it is answered by this one, after
 * every signal that it has had. */
enum { RF_SIGNAL_WITNESS_IS_UP_TO_DATE = 0 };

struct rf_signal_witness {
    pid_t pid;  /* 0 if there is none */
    int socket; /* or -1 */
};

/* The caller has every signal blocked, and no other thread. */
struct rf_signal_witness rf_signal_witness_start(pid_t command_pid, const char *const *command);
void rf_signal_witness_stop(struct rf_signal_witness *witness);

/* Its whole life, on the socket that is its standard input. */
void rf_signal_witness_serve(pid_t command_pid);

struct rf_relay {
    pid_t command_pid; /* also once it has ended */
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
