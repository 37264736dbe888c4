/* Times a workload between CUDA events. */
#include "base/stats.h"
#include "gpu/driver.h"
#include "gpu/sensors.h"
#include "gpu/workload.h"

enum {
    MIN_SAMPLES = 3,
    MAX_SAMPLES = 15,
    FIRST_LAUNCHES = 2,
    /* One more batch than there are samples goes to warming up. */
    MAX_BATCH = (RF_MAX_TIMED_LAUNCHES - FIRST_LAUNCHES) / (MAX_SAMPLES + 1),
    MAX_CONTEXT_BATCH = 128,
    LAG_TRIES = 3,
    ROUNDS = 4,
    MAX_TURNS = ROUNDS * RF_MAX_RIVALS,
};

/* Events resolve about half a microsecond, and recording one costs a few. */
static const double least_sample_s = 1e-3;

/* Two events with nothing between them are still apart, but by far less than this per launch. */
static const double least_launch_s = 0.25e-6;

/* The power sensor updates about every 0.1 s, and until then shows earlier work. */
static const double power_settles_s = 0.15;

/* After less load than this, the PCIe link may still be in its idle state. */
static const double link_wakes_s = 0.03;

_Static_assert(MAX_TURNS >= MAX_SAMPLES, "the stopwatch's events serve for both");
_Static_assert(FIRST_LAUNCHES + LAG_TRIES * MAX_CONTEXT_BATCH <= RF_MAX_PROBING_LAUNCHES &&
                   (MAX_SAMPLES + 1) * MAX_CONTEXT_BATCH <= RF_MAX_TIMED_LAUNCHES,
               "the callback may be called only so often");

struct stopwatch {
    struct rf_gpu *gpu;
    const struct rf_workload *workload;
    struct rf_error *err;
    CUevent events[MAX_TURNS + 1];
    size_t event_count;
};

static enum rf_status create_events(struct stopwatch *watch, size_t count)
{
    for (; watch->event_count < count; watch->event_count++)
        RF_TRY(RF_CUDA(watch->gpu, watch->err, cuEventCreate, &watch->events[watch->event_count],
                       CU_EVENT_DEFAULT));
    return RF_OK;
}

static void destroy_events(struct stopwatch *watch)
{
    RF_EACH (event, watch->events, watch->event_count)
        watch->gpu->driver.cuEventDestroy(*event);
}

static enum rf_status launch_batch(const struct stopwatch *watch, unsigned launches)
{
    for (unsigned i = 0; i < launches; i++)
        RF_TRY(rf_workload_launch(watch->gpu, watch->workload, watch->err));
    return RF_OK;
}

/* Enqueues a batch, and after it the event. */
static enum rf_status enqueue(struct stopwatch *watch, unsigned launches, size_t event)
{
    RF_TRY(create_events(watch, event + 1));
    RF_TRY(launch_batch(watch, launches));
    return RF_CUDA(watch->gpu, watch->err, cuEventRecord, watch->events[event], watch->gpu->stream);
}

/* Both events must be complete. */
static enum rf_status seconds_between(const struct stopwatch *watch, size_t from, size_t to,
                                      double *seconds)
{
    float milliseconds = 0;
    RF_TRY(RF_CUDA(watch->gpu, watch->err, cuEventElapsedTime, &milliseconds, watch->events[from],
                   watch->events[to]));
    *seconds = 1e-3 * (double)milliseconds;
    return RF_OK;
}

static enum rf_status seconds_before(const struct stopwatch *watch, size_t event, double *seconds)
{
    RF_TRY(RF_CUDA(watch->gpu, watch->err, cuEventSynchronize, watch->events[event]));
    return seconds_between(watch, event - 1, event, seconds);
}

/* The first launch loads its code; the second tells how long one takes. */
static enum rf_status estimate_launch(struct stopwatch *watch, double *seconds)
{
    RF_TRY(enqueue(watch, 1, 0));
    RF_TRY(enqueue(watch, 1, 1));
    RF_TRY(seconds_before(watch, 1, seconds));
    *seconds = fmax(*seconds, 1e-6);
    return RF_OK;
}

static unsigned clamp(double value, unsigned least, unsigned most)
{
    return (unsigned)fmin(fmax(value, least), most);
}

static enum rf_status time_stream(struct rf_gpu *gpu, const struct rf_workload *workload,
                                  struct rf_timing *out, struct rf_error *err)
{
    RF_AUTO(destroy_events) struct stopwatch watch = {.gpu = gpu, .workload = workload, .err = err};
    double launch_s;
    RF_TRY(estimate_launch(&watch, &launch_s));
    const double budget_s = workload->budget_s;
    const unsigned batch =
        clamp(round(fmax(budget_s / MAX_SAMPLES, least_sample_s) / launch_s), 1, MAX_BATCH);
    const unsigned samples = clamp(budget_s / (batch * launch_s), MIN_SAMPLES, MAX_SAMPLES);

    /* Everything is queued before anything is awaited, so the card never waits for the host. */
    for (unsigned event = 0; event <= samples; event++)
        RF_TRY(enqueue(&watch, batch, event));
    double seconds[MAX_SAMPLES];
    double loaded_s = batch * launch_s;
    for (unsigned i = 0; i < samples; i++) {
        RF_TRY(seconds_before(&watch, i + 1, &seconds[i]));
        if (i + 1 < samples)
            loaded_s += seconds[i];
        if (i + 2 != samples)
            continue;
        /* As late as can be, with the last sample still running. */
        out->conditions = rf_sensors_read(gpu->sensors);
        if (loaded_s >= link_wakes_s)
            rf_sensors_read_link(gpu->sensors, &gpu->card.device);
    }
    if (loaded_s < power_settles_s)
        out->conditions.power_w = RF_UNKNOWN;

    const struct rf_summary summary = rf_summarize(seconds, samples);
    if (!(summary.median / batch >= least_launch_s))
        return RF_FAIL_AS(
            err, RF_ERR_CHECK, RF_FAILURE_IMPOSSIBLE_RATE,
            "%s took no time; its callback must enqueue work on the stream that it is given",
            workload->name);
    out->seconds = summary.median / batch;
    out->spread = summary.spread;
    out->launches_per_sample = batch;
    out->median_first_launch = FIRST_LAUNCHES + batch * (1 + (unsigned)summary.median_index);
    return RF_OK;
}

/* Events on a stream do not see work on a non-blocking one, and would time only its enqueuing. */
enum { STARTED, STREAM_DONE, CONTEXT_DONE, CONTEXT_EVENTS };

/* Gives the time from the batch's start to each of the other two events. */
static enum rf_status time_batch(struct stopwatch *watch, unsigned launches,
                                 double until_s[CONTEXT_EVENTS])
{
    RF_TRY(create_events(watch, CONTEXT_EVENTS));
    RF_TRY(enqueue(watch, 0, STARTED));
    RF_TRY(enqueue(watch, launches, STREAM_DONE));
    RF_TRY(rf_driver_finish(&watch->gpu->driver, watch->err));
    RF_TRY(enqueue(watch, 0, CONTEXT_DONE));
    RF_TRY(RF_CUDA(watch->gpu, watch->err, cuEventSynchronize, watch->events[CONTEXT_DONE]));
    RF_TRY(seconds_between(watch, STARTED, STREAM_DONE, &until_s[STREAM_DONE]));
    return seconds_between(watch, STARTED, CONTEXT_DONE, &until_s[CONTEXT_DONE]);
}

static bool context_lags(const double until_s[CONTEXT_EVENTS])
{
    const double waking_s = 50e-6;
    const double tolerance = 0.01;
    return until_s[CONTEXT_DONE] > waking_s + (1 + tolerance) * until_s[STREAM_DONE];
}

enum rf_status rf_time_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                struct rf_timing *out, struct rf_error *err)
{
    if (!workload->is_foreign)
        return time_stream(gpu, workload, out, err);
    RF_AUTO(destroy_events) struct stopwatch watch = {.gpu = gpu, .workload = workload, .err = err};
    double until_s[CONTEXT_EVENTS];
    for (int i = 0; i < FIRST_LAUNCHES; i++)
        RF_TRY(time_batch(&watch, 1, until_s));
    const double sample_s = workload->budget_s / MAX_SAMPLES;
    const unsigned batch =
        (unsigned)fmin(ceil(sample_s / until_s[CONTEXT_DONE]), MAX_CONTEXT_BATCH);
    /* The lag includes the host's waking up, which may be slow by chance, but not every time. */
    for (int i = 0; i < LAG_TRIES; i++) {
        RF_TRY(time_batch(&watch, batch, until_s));
        if (!context_lags(until_s))
            return time_stream(gpu, workload, out, err);
    }

    const unsigned samples =
        clamp(workload->budget_s / until_s[CONTEXT_DONE], MIN_SAMPLES, MAX_SAMPLES);
    double seconds[MAX_SAMPLES];
    for (unsigned i = 0; i < samples; i++) {
        RF_TRY(time_batch(&watch, batch, until_s));
        seconds[i] = until_s[CONTEXT_DONE] / batch;
    }
    const struct rf_summary summary = rf_summarize(seconds, samples);
    out->seconds = summary.median;
    out->spread = summary.spread;
    out->launches_per_sample = batch;

    /* Reading the sensors would lengthen a sample. The load has had pauses, which power follows. */
    RF_TRY(launch_batch(&watch, batch));
    out->conditions = rf_sensors_read(gpu->sensors);
    out->conditions.power_w = RF_UNKNOWN;
    return rf_driver_finish(&gpu->driver, err);
}

/* Every other round runs backwards, so each rival's turns are on average at the same time. */
static size_t rival_at(size_t turn, size_t count)
{
    return turn / count % 2 == 0 ? turn % count : count - 1 - turn % count;
}

enum rf_status rf_time_in_turns(struct rf_gpu *gpu, const struct rf_workload *workloads,
                                size_t count, double *seconds, struct rf_error *err)
{
    RF_AUTO(destroy_events)
    struct stopwatch watch = {.gpu = gpu, .workload = workloads, .err = err};
    double launch_s;
    RF_TRY(estimate_launch(&watch, &launch_s));
    const unsigned batch = clamp(ceil(least_sample_s / launch_s), 1, MAX_BATCH);

    RF_TRY(enqueue(&watch, batch, 0));
    const size_t turns = ROUNDS * count;
    for (size_t turn = 0; turn < turns; turn++) {
        watch.workload = &workloads[rival_at(turn, count)];
        RF_TRY(enqueue(&watch, batch, turn + 1));
    }
    double turns_s[RF_MAX_RIVALS][ROUNDS];
    double loaded_s = 0;
    for (size_t turn = 0; turn < turns; turn++) {
        double *turn_s = &turns_s[rival_at(turn, count)][turn / count];
        RF_TRY(seconds_before(&watch, turn + 1, turn_s));
        loaded_s += *turn_s;
        if (turn + 2 == turns && loaded_s >= link_wakes_s)
            rf_sensors_read_link(gpu->sensors, &gpu->card.device);
    }
    for (size_t i = 0; i < count; i++)
        seconds[i] = fmax(rf_summarize(turns_s[i], ROUNDS).median / batch, least_launch_s);
    return RF_OK;
}
