#include "inject/quiet_card.h"

#include <unistd.h>

enum { MOST_MARKERS = 512 };

/* The last such launch of one stream. */
struct marker {
    _Atomic CUcontext context; /* NULL for a free slot */
    CUevent event;
    CUstream stream; /* NULL once the launch has ended */
    pthread_t thread;
    bool awaits_host;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct marker markers[MOST_MARKERS];
static size_t marker_count;
static _Atomic bool may_await_host;

static struct marker *marker_for(CUcontext context, CUstream stream)
{
    struct marker *spare = NULL;
    RF_EACH (m, markers, marker_count) {
        if (m->context == context && m->stream == stream &&
            (stream != CU_STREAM_PER_THREAD || pthread_equal(m->thread, pthread_self())))
            return m;
        if (!m->context || (m->context == context && !m->stream))
            spare = m;
    }
    if (!spare && marker_count < MOST_MARKERS)
        spare = &markers[marker_count++];
    if (!spare || (!spare->context && rf_host.driver.cuEventCreate(
                                          &spare->event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS))
        return NULL;
    spare->context = context;
    spare->stream = stream;
    spare->thread = pthread_self();
    return spare;
}

bool rf_in_flight_add(CUcontext context, CUstream stream, bool awaits_host)
{
    RF_LOCK_TO_END(&lock);
    may_await_host |= awaits_host;
    struct marker *marker = marker_for(context, stream);
    if (marker)
        marker->awaits_host |= awaits_host;
    return marker && rf_host.driver.cuEventRecord(marker->event, stream) == CUDA_SUCCESS;
}

static bool have_all_ended(void)
{
    bool have_ended = true;
    RF_LOCK_TO_END(&lock);
    bool awaits_host = false;
    RF_EACH (m, markers, marker_count) {
        if (!m->context || !m->stream || rf_host.driver.cuEventQuery(m->event) == CUDA_SUCCESS) {
            m->stream = NULL;
            m->awaits_host = false;
        }
        have_ended &= !m->stream;
        awaits_host |= m->awaits_host;
    }
    may_await_host = awaits_host;
    return have_ended;
}

bool rf_in_flight_may_await_host(void)
{
    return may_await_host;
}

bool rf_in_flight_drain(double patience_s)
{
    const double deadline_s = rf_now_s() + patience_s;
    while (!have_all_ended()) {
        if (may_await_host || rf_now_s() >= deadline_s)
            return false;
        usleep(200);
    }
    return true;
}

/* Its events go with it. The driver may hold a lock here that a holder of ours is waiting for. */
void rf_in_flight_forget(CUcontext context)
{
    RF_EACH (m, markers, MOST_MARKERS) {
        CUcontext expected = context;
        atomic_compare_exchange_strong(&m->context, &expected, NULL);
    }
}
