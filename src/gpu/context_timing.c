#include "gpu/context_timing.h"

#include "base/stats.h"
#include "gpu/driver.h"
#include "gpu/sensors.h"
#include "gpu/timing.h"

enum { STARTED, STREAM_DONE, CONTEXT_DONE, EVENT_COUNT };
enum { FIRST_LAUNCHES = 2, TRIES = 3, MAX_BATCH = 128, MIN_SAMPLES = 3, MAX_SAMPLES = 15 };

_Static_assert(FIRST_LAUNCHES + TRIES * MAX_BATCH <= RF_MAX_PROBING_LAUNCHES &&
                   (MAX_SAMPLES + 1) * MAX_BATCH <= RF_MAX_TIMED_LAUNCHES,
               "the callback may be called only so often");

struct watch {
    struct rf_gpu *gpu;
    const struct rf_workload *workload;
    CUevent events[EVENT_COUNT];
    unsigned batch;
    double seconds[EVENT_COUNT]; /* from the start of the last batch to each event */
};

static enum rf_status enqueue_batch(const struct watch *watch, struct rf_error *err)
{
    for (unsigned i = 0; i < watch->batch; i++)
        RF_TRY(rf_workload_launch(watch->gpu, watch->workload, err));
    return RF_OK;
}

static enum rf_status time_batch(struct watch *watch, struct rf_error *err)
{
    struct rf_gpu *gpu = watch->gpu;
    RF_TRY(RF_CUDA(gpu, err, cuEventRecord, watch->events[STARTED], gpu->stream));
    RF_TRY(enqueue_batch(watch, err));
    RF_TRY(RF_CUDA(gpu, err, cuEventRecord, watch->events[STREAM_DONE], gpu->stream));
    RF_TRY(rf_driver_finish(&gpu->driver, err));
    RF_TRY(RF_CUDA(gpu, err, cuEventRecord, watch->events[CONTEXT_DONE], gpu->stream));
    RF_TRY(RF_CUDA(gpu, err, cuEventSynchronize, watch->events[CONTEXT_DONE]));
    for (int event = STREAM_DONE; event < EVENT_COUNT; event++) {
        float milliseconds = 0;
        RF_TRY(RF_CUDA(gpu, err, cuEventElapsedTime, &milliseconds, watch->events[STARTED],
                       watch->events[event]));
        watch->seconds[event] = 1e-3 * (double)milliseconds;
    }
    return RF_OK;
}

/* The first launch loads its code; the second tells how long one takes. */
static enum rf_status choose_batch(struct watch *watch, struct rf_error *err)
{
    watch->batch = 1;
    for (int i = 0; i < FIRST_LAUNCHES; i++)
        RF_TRY(time_batch(watch, err));
    const double sample_s = watch->workload->budget_s / MAX_SAMPLES;
    watch->batch = (unsigned)fmin(ceil(sample_s / watch->seconds[CONTEXT_DONE]), MAX_BATCH);
    return RF_OK;
}

/* The lag includes the host's waking up, which may be slow by chance, but not every time. */
static enum rf_status look_for_lag(struct watch *watch, bool *lags, struct rf_error *err)
{
    const double waking_s = 50e-6;
    const double tolerance = 0.01;
    *lags = true;
    for (int i = 0; i < TRIES && *lags; i++) {
        RF_TRY(time_batch(watch, err));
        *lags =
            watch->seconds[CONTEXT_DONE] > waking_s + (1 + tolerance) * watch->seconds[STREAM_DONE];
    }
    return RF_OK;
}

static enum rf_status time_context(struct watch *watch, struct rf_timing *out, struct rf_error *err)
{
    const double affordable = watch->workload->budget_s / watch->seconds[CONTEXT_DONE];
    const size_t samples = (size_t)fmin(fmax(affordable, MIN_SAMPLES), MAX_SAMPLES);
    double seconds[MAX_SAMPLES];
    for (size_t i = 0; i < samples; i++) {
        RF_TRY(time_batch(watch, err));
        seconds[i] = watch->seconds[CONTEXT_DONE] / watch->batch;
    }
    const struct rf_summary summary = rf_summarize(seconds, samples);
    out->seconds = summary.median;
    out->spread = summary.spread;
    out->launches_per_sample = watch->batch;

    /* Reading the sensors would lengthen a sample. The load has had pauses, which power follows. */
    RF_TRY(enqueue_batch(watch, err));
    out->conditions = rf_sensors_read(watch->gpu->sensors);
    out->conditions.power_w = RF_UNKNOWN;
    return rf_driver_finish(&watch->gpu->driver, err);
}

static enum rf_status run(struct watch *watch, struct rf_timing *out, struct rf_error *err)
{
    for (int i = 0; i < EVENT_COUNT; i++)
        RF_TRY(RF_CUDA(watch->gpu, err, cuEventCreate, &watch->events[i], CU_EVENT_DEFAULT));
    bool lags;
    RF_TRY(choose_batch(watch, err));
    RF_TRY(look_for_lag(watch, &lags, err));
    return lags ? time_context(watch, out, err)
                : rf_time_workload(watch->gpu, watch->workload, out, err);
}

enum rf_status rf_time_on_any_stream(struct rf_gpu *gpu, const struct rf_workload *workload,
                                     struct rf_timing *out, struct rf_error *err)
{
    struct watch watch = {.gpu = gpu, .workload = workload};
    const enum rf_status status = run(&watch, out, err);
    for (int i = 0; i < EVENT_COUNT && watch.events[i]; i++)
        gpu->driver.cuEventDestroy(watch.events[i]);
    return status;
}
