/* The socket between the parent and a worker. */
#pragma once

#include <signal.h>

#include "base/base.h"

enum rf_arrival { RF_ARRIVED, RF_HUNG_UP, RF_TIMED_OUT, RF_INTERRUPTED };

struct rf_patience {
    double since_s;
    double seconds;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
};

bool rf_channel_send(int socket, const void *data, size_t bytes);

/* Each beat that comes in the meantime renews the patience. */
enum rf_arrival rf_channel_receive(int socket, void *data, size_t bytes,
                                   struct rf_patience patience);

/* Lets a long job show that the card still finishes work. */
struct rf_pulse {
    int socket;
    double last_beat_s;
};

/* Never blocks, and may be called as often as is convenient. */
void rf_pulse_beat(struct rf_pulse *pulse);
