#include "gpu/timing.h"

#include "base/stats.h"
#include "gpu/driver.h"
#include "gpu/sensors.h"

enum {
    MIN_SAMPLES = 3,
    MAX_SAMPLES = 15,
    FIRST_LAUNCHES = 2,
    /* One more batch than there are samples goes to warming up. */
    MAX_BATCH = (RF_MAX_TIMED_LAUNCHES - FIRST_LAUNCHES) / (MAX_SAMPLES + 1),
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

struct stopwatch {
    struct rf_gpu *gpu;
    const struct rf_workload *workload;
    CUevent events[MAX_TURNS + 1];
    size_t event_count;
};

/* Enqueues a batch, and after it the event. */
static enum rf_status enqueue(struct stopwatch *watch, unsigned launches, size_t event,
                              struct rf_error *err)
{
    for (; watch->event_count <= event; watch->event_count++)
        RF_TRY(RF_CUDA(watch->gpu, err, cuEventCreate, &watch->events[watch->event_count],
                       CU_EVENT_DEFAULT));
    for (unsigned i = 0; i < launches; i++)
        RF_TRY(rf_workload_launch(watch->gpu, watch->workload, err));
    return RF_CUDA(watch->gpu, err, cuEventRecord, watch->events[event], watch->gpu->stream);
}

static enum rf_status seconds_before(const struct stopwatch *watch, size_t event, double *seconds,
                                     struct rf_error *err)
{
    float milliseconds = 0;
    RF_TRY(RF_CUDA(watch->gpu, err, cuEventSynchronize, watch->events[event]));
    RF_TRY(RF_CUDA(watch->gpu, err, cuEventElapsedTime, &milliseconds, watch->events[event - 1],
                   watch->events[event]));
    *seconds = 1e-3 * (double)milliseconds;
    return RF_OK;
}

static unsigned clamp(double value, unsigned least, unsigned most)
{
    return (unsigned)fmin(fmax(value, least), most);
}

static enum rf_status run(struct stopwatch *watch, struct rf_timing *out, struct rf_error *err)
{
    /* The first launch loads its code; the second tells how long one takes. */
    double launch_s;
    RF_TRY(enqueue(watch, 1, 0, err));
    RF_TRY(enqueue(watch, 1, 1, err));
    RF_TRY(seconds_before(watch, 1, &launch_s, err));
    launch_s = fmax(launch_s, 1e-6);
    const double budget_s = watch->workload->budget_s;
    const unsigned batch =
        clamp(round(fmax(budget_s / MAX_SAMPLES, least_sample_s) / launch_s), 1, MAX_BATCH);
    const unsigned samples = clamp(budget_s / (batch * launch_s), MIN_SAMPLES, MAX_SAMPLES);

    /* Everything is queued before anything is awaited, so the card never waits for the host. */
    for (unsigned event = 0; event <= samples; event++)
        RF_TRY(enqueue(watch, batch, event, err));
    double seconds[MAX_SAMPLES];
    double loaded_s = batch * launch_s;
    for (unsigned i = 0; i < samples; i++) {
        RF_TRY(seconds_before(watch, i + 1, &seconds[i], err));
        if (i + 1 < samples)
            loaded_s += seconds[i];
        if (i + 2 != samples)
            continue;
        /* As late as can be, with the last sample still running. */
        out->conditions = rf_sensors_read(watch->gpu->sensors);
        if (loaded_s >= link_wakes_s)
            rf_sensors_read_link(watch->gpu->sensors, &watch->gpu->card.device);
    }
    if (loaded_s < power_settles_s)
        out->conditions.power_w = RF_UNKNOWN;

    const struct rf_summary summary = rf_summarize(seconds, samples);
    if (!(summary.median / batch >= least_launch_s))
        return RF_FAIL_AS(
            err, RF_ERR_CHECK, RF_FAILURE_IMPOSSIBLE_RATE,
            "%s took no time; its callback must enqueue work on the stream that it is given",
            watch->workload->name);
    out->seconds = summary.median / batch;
    out->spread = summary.spread;
    out->launches_per_sample = batch;
    out->median_first_launch = FIRST_LAUNCHES + batch * (1 + (unsigned)summary.median_index);
    return RF_OK;
}

static enum rf_status put_away(struct stopwatch *watch, enum rf_status status)
{
    for (size_t i = 0; i < watch->event_count; i++)
        watch->gpu->driver.cuEventDestroy(watch->events[i]);
    return status;
}

enum rf_status rf_time_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                struct rf_timing *out, struct rf_error *err)
{
    struct stopwatch watch = {.gpu = gpu, .workload = workload};
    return put_away(&watch, run(&watch, out, err));
}

/* Every other round runs backwards, so each rival's turns are on average at the same time. */
static size_t rival_at(size_t turn, size_t count)
{
    return turn / count % 2 == 0 ? turn % count : count - 1 - turn % count;
}

static enum rf_status run_turns(struct stopwatch *watch, const struct rf_workload *workloads,
                                size_t count, double *seconds, struct rf_error *err)
{
    double launch_s;
    RF_TRY(enqueue(watch, 1, 0, err));
    RF_TRY(enqueue(watch, 1, 1, err));
    RF_TRY(seconds_before(watch, 1, &launch_s, err));
    const unsigned batch = clamp(ceil(least_sample_s / fmax(launch_s, 1e-6)), 1, MAX_BATCH);

    RF_TRY(enqueue(watch, batch, 0, err));
    const size_t turns = ROUNDS * count;
    for (size_t turn = 0; turn < turns; turn++) {
        watch->workload = &workloads[rival_at(turn, count)];
        RF_TRY(enqueue(watch, batch, turn + 1, err));
    }
    double turns_s[RF_MAX_RIVALS][ROUNDS];
    double loaded_s = 0;
    for (size_t turn = 0; turn < turns; turn++) {
        double *turn_s = &turns_s[rival_at(turn, count)][turn / count];
        RF_TRY(seconds_before(watch, turn + 1, turn_s, err));
        loaded_s += *turn_s;
        if (turn + 2 == turns && loaded_s >= link_wakes_s)
            rf_sensors_read_link(watch->gpu->sensors, &watch->gpu->card.device);
    }
    for (size_t i = 0; i < count; i++)
        seconds[i] = fmax(rf_summarize(turns_s[i], ROUNDS).median / batch, least_launch_s);
    return RF_OK;
}

enum rf_status rf_time_in_turns(struct rf_gpu *gpu, const struct rf_workload *workloads,
                                size_t count, double *seconds, struct rf_error *err)
{
    struct stopwatch watch = {.gpu = gpu, .workload = workloads};
    return put_away(&watch, run_turns(&watch, workloads, count, seconds, err));
}
