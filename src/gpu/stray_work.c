#include "gpu/stray_work.h"

#include "gpu/driver.h"

enum { STREAM_DONE, CONTEXT_DONE, EVENT_COUNT };

/* From the end of the stream's work to the end of the context's. */
static enum rf_status measure_lag(struct rf_gpu *gpu, const struct rf_workload *workload,
                                  unsigned launches, CUevent events[EVENT_COUNT], double *lag_s,
                                  struct rf_error *err)
{
    RF_TRY(rf_driver_finish(&gpu->driver, err));
    for (unsigned i = 0; i < launches; i++)
        RF_TRY(rf_workload_launch(gpu, workload, err));
    RF_TRY(RF_CUDA(gpu, err, cuEventRecord, events[STREAM_DONE], gpu->stream));
    RF_TRY(rf_driver_finish(&gpu->driver, err));
    RF_TRY(RF_CUDA(gpu, err, cuEventRecord, events[CONTEXT_DONE], gpu->stream));
    RF_TRY(RF_CUDA(gpu, err, cuEventSynchronize, events[CONTEXT_DONE]));
    float milliseconds = 0;
    RF_TRY(RF_CUDA(gpu, err, cuEventElapsedTime, &milliseconds, events[STREAM_DONE],
                   events[CONTEXT_DONE]));
    *lag_s = 1e-3 * (double)milliseconds;
    return RF_OK;
}

/* The lag includes the host's waking up, which may be slow by chance, but not three times. */
static enum rf_status check(struct rf_gpu *gpu, const struct rf_workload *workload,
                            const struct rf_timing *timing, CUevent events[EVENT_COUNT],
                            struct rf_error *err)
{
    const int tries = 3;
    const double waking_s = 200e-6;
    const double tolerance = 0.02;
    const unsigned launches = timing->launches_per_sample;
    for (int i = 0; i < EVENT_COUNT; i++)
        RF_TRY(RF_CUDA(gpu, err, cuEventCreate, &events[i], CU_EVENT_DEFAULT));
    for (int i = 0; i < tries; i++) {
        double lag_s;
        RF_TRY(measure_lag(gpu, workload, launches, events, &lag_s, err));
        if (lag_s <= waking_s + tolerance * launches * timing->seconds)
            return RF_OK;
    }
    return RF_FAIL(err, RF_ERR_CHECK,
                   "%s leaves work running on another stream, where it cannot be timed; its "
                   "callback must use the stream that it is given, or make that one wait for the "
                   "others",
                   workload->name);
}

enum rf_status rf_refuse_stray_work(struct rf_gpu *gpu, const struct rf_workload *workload,
                                    const struct rf_timing *timing, struct rf_error *err)
{
    CUevent events[EVENT_COUNT] = {0};
    const enum rf_status status = check(gpu, workload, timing, events, err);
    for (int i = 0; i < EVENT_COUNT && events[i]; i++)
        gpu->driver.cuEventDestroy(events[i]);
    return status;
}
