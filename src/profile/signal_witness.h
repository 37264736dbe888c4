/* A signal does not say whether it was sent to one process, to its group, or to every process of a
 * job in turn. The witness is an idle process that stands where the command does: what reaches it
 * has reached the command too. */
#pragma once

#include <sys/types.h>

#include "base/base.h"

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
