#include "bench/worker_channel.h"

#include <poll.h>
#include <sys/socket.h>

enum { POLL_MS = 50 };

static const char beat_tag = 'b';
static const char message_tag = 'm';

static bool send_all(int socket, const void *data, size_t bytes)
{
    for (size_t sent = 0; sent < bytes;) {
        const ssize_t count = send(socket, (const char *)data + sent, bytes - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool rf_channel_send(int socket, const void *data, size_t bytes)
{
    return send_all(socket, &message_tag, 1) && send_all(socket, data, bytes);
}

void rf_pulse_beat(struct rf_pulse *pulse)
{
    const double period_s = 0.2; /* well within the shortest --timeout */
    if (rf_now_s() - pulse->last_beat_s < period_s)
        return;
    pulse->last_beat_s = rf_now_s();
    /* A full socket holds beats enough. */
    send(pulse->socket, &beat_tag, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static enum rf_arrival receive_all(int socket, void *data, size_t bytes,
                                   struct rf_patience patience)
{
    for (size_t received = 0; received < bytes;) {
        struct pollfd waiting = {.fd = socket, .events = POLLIN};
        const bool is_ready = poll(&waiting, 1, POLL_MS) > 0;
        if (patience.interrupted && *patience.interrupted)
            return RF_INTERRUPTED;
        if (!is_ready && rf_now_s() - patience.since_s > patience.seconds)
            return RF_TIMED_OUT;
        const ssize_t count =
            is_ready ? recv(socket, (char *)data + received, bytes - received, 0) : 0;
        if (is_ready && count <= 0)
            return RF_HUNG_UP;
        received += (size_t)count;
    }
    return RF_ARRIVED;
}

enum rf_arrival rf_channel_receive(int socket, void *data, size_t bytes,
                                   struct rf_patience patience)
{
    for (char tag = beat_tag; tag != message_tag; patience.since_s = rf_now_s()) {
        const enum rf_arrival arrival = receive_all(socket, &tag, 1, patience);
        if (arrival != RF_ARRIVED)
            return arrival;
    }
    return receive_all(socket, data, bytes, patience);
}
