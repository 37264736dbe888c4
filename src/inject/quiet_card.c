#include "inject/quiet_card.h"

#include <unistd.h>

const char rf_during_capture[] = "it ran only while a stream was being captured";

static double impatient_until_s;
static double wasted_s;
static double drain_patience_s = 2;

static const char *waited_in_vain(double since_s, const char *obstacle)
{
    const double waited_s = rf_now_s() - since_s;
    wasted_s += waited_s;
    impatient_until_s = rf_now_s() + 20 * waited_s;
    return obstacle;
}

double rf_quiet_take_wasted_s(void)
{
    const double taken_s = wasted_s;
    wasted_s = 0;
    return taken_s;
}

static const char *claim(double patience_s)
{
    if (!rf_gate_close(patience_s))
        return "other threads never left the card alone";
    const char *obstacle = NULL;
    if (rf_gate_has_capture())
        obstacle = rf_during_capture;
    else if (!rf_in_flight_drain(patience_s))
        obstacle = "it ran only while communication, or a wait for the host, was in flight";
    else if (!rf_gate_lock_host(10 * patience_s))
        obstacle = "another process was counting";
    if (obstacle)
        rf_gate_leave();
    return obstacle;
}

/* A kernel that waits for the host gives up after 0.1 s in XLA, which spoils its autotuning. */
const char *rf_quiet_claim(void)
{
    const double start_s = rf_now_s();
    const bool is_patient = start_s >= impatient_until_s && !rf_in_flight_may_await_host();
    const char *obstacle = claim(is_patient ? 0.5 : 0);
    return obstacle && is_patient ? waited_in_vain(start_s, obstacle) : obstacle;
}

void rf_quiet_release(void)
{
    rf_gate_unlock_host();
    rf_gate_leave();
}

/* A synchronisation would never return behind a kernel that waits for the program's next step. An
 * error is left for the one that follows, as is the wait itself on a driver before CUDA 12.5. */
static bool ends_within(CUcontext context, double patience_s)
{
    const struct rf_driver *driver = &rf_host.driver;
    const double deadline_s = rf_now_s() + patience_s;
    CUevent end;
    if (!rf_host.cuda.cuCtxRecordEvent ||
        driver->cuEventCreate(&end, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return true;
    bool is_busy = rf_host.cuda.cuCtxRecordEvent(context, end) == CUDA_SUCCESS;
    /* Even on an idle card the event takes a moment to arrive. */
    for (unsigned polls = 0; is_busy && (polls < 3 || rf_now_s() < deadline_s); polls++) {
        if (polls > 0)
            usleep(50);
        is_busy = driver->cuEventQuery(end) == CUDA_ERROR_NOT_READY;
    }
    driver->cuEventDestroy(end);
    return !is_busy;
}

/* The queue may only be long, so each wait in vain doubles the next. */
const char *rf_quiet_drain(CUcontext context)
{
    static const char obstacle[] = "it ran only behind work that did not end while rafter waited";
    const double start_s = rf_now_s();
    const bool is_patient = start_s >= impatient_until_s;
    if (ends_within(context, is_patient ? drain_patience_s : 0))
        return NULL;
    if (!is_patient) {
        wasted_s += rf_now_s() - start_s;
        return obstacle;
    }
    drain_patience_s *= 2;
    return waited_in_vain(start_s, obstacle);
}
