/* The load is a ring of batches that are queued well ahead, so the card never waits while the host
 * reads a sensor or a check. All times are the card's own, from events. */
#include "gpu/sustained_load.h"

#include "gpu/driver.h"
#include "gpu/sensors.h"

/* The driver blocks a caller that is about a thousand kernels ahead, and a GEMM may be several. */
enum { MOST_BATCH_LAUNCHES = 64, LEAST_AHEAD = 3 };

static const double batch_s = 0.02; /* and so the grain at which the energy counter is followed */
static const double ahead_s = 0.32;
static const double check_every_s = 0.1;
static const double sensors_every_s = 0.1;

/* A check lies between END and CHECKED, outside the time that makes the rate. */
enum { START, END, CHECKED, MARKS };

struct ring {
    struct rf_gpu *gpu;
    const struct rf_sustained_load *load;
    struct rf_series *series;
    struct rf_error *err;
    CUevent events[RF_CHECK_SLOTS * MARKS];
    bool was_late[RF_CHECK_SLOTS]; /* the card reached the batch before all of it was queued */
    unsigned batch_launches;
    unsigned ahead, most_ahead;
    unsigned batches_per_check;
    uint64_t queued, ended, retired; /* counts of batches; `ended` as last seen */
    bool ended_in_last_refill;

    double now_s;
    struct rf_period period; /* the one under way */
    double period_ends_s;
    double sensors_due_s;
    double energy_j, energy_at_s;
    bool is_done;
};

static CUevent event_of(const struct ring *r, uint64_t batch, int mark)
{
    return r->events[batch % RF_CHECK_SLOTS * MARKS + (unsigned)mark];
}

static bool is_checked(const struct ring *r, uint64_t batch)
{
    return r->load->start_check && (batch + 1) % r->batches_per_check == 0;
}

static enum rf_status mark(const struct ring *r, int which)
{
    return RF_CUDA(r->gpu, r->err, cuEventRecord, event_of(r, r->queued, which), r->gpu->stream);
}

static enum rf_status count_ended(struct ring *r)
{
    for (; r->ended < r->queued; r->ended++) {
        const CUresult state = r->gpu->driver.cuEventQuery(event_of(r, r->ended, CHECKED));
        if (state == CUDA_ERROR_NOT_READY)
            break;
        RF_TRY(rf_driver_check(&r->gpu->driver, state, "cuEventQuery", r->err));
    }
    return RF_OK;
}

static enum rf_status enqueue_batch(struct ring *r)
{
    RF_TRY(mark(r, START));
    for (unsigned i = 0; i < r->batch_launches; i++)
        RF_TRY(rf_workload_launch(r->gpu, r->load->workload, r->err));
    RF_TRY(mark(r, END));
    if (is_checked(r, r->queued))
        RF_TRY(r->load->start_check(r->load->user, r->queued % RF_CHECK_SLOTS));
    RF_TRY(mark(r, CHECKED));
    RF_TRY(count_ended(r));
    r->was_late[r->queued % RF_CHECK_SLOTS] = r->ended == r->queued;
    r->queued++;
    return RF_OK;
}

/* A host that waits in a launch call reads no sensor, so it keeps to what the driver has room for.
 * That shows as batches which end meanwhile; one may do so by chance, so it counts only the second
 * time running, and only while much is queued. */
static enum rf_status refill(struct ring *r)
{
    if (r->queued - r->retired >= r->ahead)
        return RF_OK;
    RF_TRY(count_ended(r));
    const uint64_t ended_before = r->ended;
    while (r->queued - r->retired < r->ahead)
        RF_TRY(enqueue_batch(r));
    const uint64_t ended = r->ended - ended_before;
    const double room = (double)(r->queued - r->ended) - 1;
    if (ended > 1 || (ended == 1 && r->ended_in_last_refill && 2 * room >= r->most_ahead))
        r->ahead = (unsigned)fmax(room, LEAST_AHEAD);
    r->ended_in_last_refill = ended > 0;
    return RF_OK;
}

/* Adds the time between two events to the clock, and to *total_s. */
static enum rf_status pass(struct ring *r, CUevent from, CUevent to, double *total_s)
{
    float milliseconds = 0;
    RF_TRY(RF_CUDA(r->gpu, r->err, cuEventElapsedTime, &milliseconds, from, to));
    r->now_s += 1e-3 * (double)milliseconds;
    *total_s += 1e-3 * (double)milliseconds;
    return RF_OK;
}

static void close_period(struct ring *r)
{
    const struct rf_sustained_load *load = r->load;
    struct rf_series *series = r->series;
    const double period_s = 2 * load->least_s / RF_MAX_SAMPLES;
    r->period.end_s = r->now_s;
    series->periods[series->count++] = r->period;
    r->period = (struct rf_period){.step = r->period.step};
    r->period_ends_s = fmin((floor(r->now_s / period_s) + 1) * period_s, load->most_s);
    r->sensors_due_s = 0;
    r->ahead += r->ahead < r->most_ahead; /* it may have been cut by a passing stall */
    r->is_done =
        series->count == RF_MAX_SAMPLES || r->now_s >= load->most_s ||
        (r->now_s >= load->least_s && rf_is_known(rf_series_settle(series).steady_after_s));
}

/* The oldest batch must be complete. */
static enum rf_status retire_batch(struct ring *r)
{
    const uint64_t batch = r->retired++;
    double checking_s = 0;
    if (batch > 0)
        RF_TRY(
            pass(r, event_of(r, batch - 1, CHECKED), event_of(r, batch, START), &r->period.idle_s));
    const double start_s = r->now_s;
    RF_TRY(pass(r, event_of(r, batch, START), event_of(r, batch, END), &r->period.busy_s));
    RF_TRY(pass(r, event_of(r, batch, END), event_of(r, batch, CHECKED), &checking_s));
    /* Events cannot show the gaps within a batch. */
    if (r->was_late[batch % RF_CHECK_SLOTS])
        r->period.idle_s += r->now_s - start_s;
    r->period.launches += r->batch_launches;
    if (!(r->period.busy_s > 0))
        return RF_FAIL_AS(r->err, RF_ERR_CHECK, RF_FAILURE_IMPOSSIBLE_RATE, "%s took no time",
                          r->load->workload->name);
    const enum rf_status status =
        is_checked(r, batch) ? r->load->finish_check(r->load->user, batch % RF_CHECK_SLOTS) : RF_OK;
    if (!r->is_done && (r->now_s >= r->period_ends_s || status != RF_OK))
        close_period(r);
    r->load->on_progress(r->load->user);
    return status;
}

/* Only a batch that is seen to end tells the host what time it is on the card. */
static enum rf_status retire_until_in_step(struct ring *r, bool *is_in_step)
{
    *is_in_step = false;
    while (!*is_in_step && r->retired < r->queued) {
        RF_TRY(count_ended(r));
        *is_in_step = r->ended == r->retired;
        if (*is_in_step)
            RF_TRY(RF_CUDA(r->gpu, r->err, cuEventSynchronize, event_of(r, r->ended++, CHECKED)));
        RF_TRY(retire_batch(r));
    }
    return RF_OK;
}

/* The counter moved somewhere between the last reading and this one. */
static enum rf_status follow_energy(struct ring *r)
{
    if (r->now_s - r->energy_at_s < batch_s / 2)
        return RF_OK;
    const double joules = rf_sensors_energy_j(r->gpu->sensors);
    /* The host may have woken late, or the call been slow. */
    RF_TRY(count_ended(r));
    const double read_s =
        r->now_s + (double)(r->ended - r->retired) * r->batch_launches * r->load->launch_s;
    const double doubt_s = (read_s - r->energy_at_s) / 2;
    struct rf_energy_step *last = &r->period.step;
    /* A step that a slow sensor call blurred is worth less than a sharp one just before it. */
    const bool is_better = doubt_s < 1.5 * last->doubt_s || r->now_s - last->at_s > 0.2;
    if (joules > r->energy_j && is_better)
        *last = (struct rf_energy_step){joules, read_s - doubt_s, doubt_s};
    r->energy_j = joules;
    r->energy_at_s = r->now_s;
    return RF_OK;
}

static void read_sensors(struct ring *r)
{
    if (r->now_s < r->sensors_due_s)
        return;
    const struct rf_conditions reading = rf_sensors_read(r->gpu->sensors);
    rf_period_add_reading(&r->period, &reading);
    r->sensors_due_s = r->now_s + sensors_every_s;
}

static enum rf_status run(struct ring *r)
{
    /* A waiting host sleeps, so that the workers of several cards can share a core. */
    RF_EACH (event, r->events, RF_COUNT(r->events))
        RF_TRY(RF_CUDA(r->gpu, r->err, cuEventCreate, event, CU_EVENT_BLOCKING_SYNC));
    while (!r->is_done || r->retired < r->queued) {
        if (!r->is_done)
            RF_TRY(refill(r));
        bool is_in_step;
        RF_TRY(retire_until_in_step(r, &is_in_step));
        if (is_in_step && !r->is_done) {
            RF_TRY(follow_energy(r));
            RF_TRY(refill(r)); /* the calls to come may be slow */
            read_sensors(r);
        }
    }
    return RF_OK;
}

enum rf_status rf_sustain_workload(struct rf_gpu *gpu, const struct rf_sustained_load *load,
                                   struct rf_series *out, struct rf_error *err)
{
    const double launches = fmin(fmax(round(batch_s / load->launch_s), 1), MOST_BATCH_LAUNCHES);
    const double each_s = launches * load->launch_s;
    struct ring r = {
        .gpu = gpu,
        .load = load,
        .series = out,
        .err = err,
        .batch_launches = (unsigned)launches,
        /* One slot stays with the last batch, whose end the next gap is measured from. */
        .most_ahead = (unsigned)fmin(fmax(ahead_s / each_s, LEAST_AHEAD), RF_CHECK_SLOTS - 1),
        .batches_per_check = (unsigned)ceil(check_every_s / each_s),
        .period_ends_s = 2 * load->least_s / RF_MAX_SAMPLES,
        .energy_j = RF_UNKNOWN,
    };
    r.ahead = r.most_ahead;
    out->count = 0;
    const enum rf_status status = run(&r);
    for (size_t i = 0; i < RF_COUNT(r.events) && r.events[i]; i++)
        gpu->driver.cuEventDestroy(r.events[i]);
    return status;
}
