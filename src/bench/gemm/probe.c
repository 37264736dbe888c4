/* A GEMM job in the worker: a search, bursts, a sustained load or a count. */
#include "bench/gemm/probe.h"

#include <poll.h>

const struct rf_gemm_kind *rf_gemm_kind_of(const struct rf_job *job)
{
    return job->run == rf_run_gemm ? job->definition : NULL;
}

/* The result is the median burst's, with the scatter between bursts if that is the wider. */
static enum rf_status time_bursts(struct rf_probe *probe)
{
    const struct rf_job *job = probe->job;
    struct rf_timing *timing = &probe->reply->result.timing;
    struct rf_timing bursts[RF_MAX_BURSTS];
    double seconds[RF_MAX_BURSTS];
    for (unsigned i = 0; i < job->bursts; i++) {
        poll(NULL, 0, (int)(1e3 * fmax(job->rest_s, i == 0 ? job->cooling_s : 0)));
        RF_TRY(rf_probe_measure(probe));
        bursts[i] = *timing;
        seconds[i] = timing->seconds;
    }
    const struct rf_summary summary = rf_summarize(seconds, job->bursts);
    *timing = bursts[summary.median_index];
    timing->spread = fmax(timing->spread, summary.spread);
    return RF_OK;
}

static enum rf_status measure(struct rf_rotation *rotation)
{
    struct rf_probe *probe = rotation->probe;
    const struct rf_job *job = probe->job;
    RF_TRY(rf_rotation_prepare(rotation));
    if (job->stage == RF_STAGE_TIME && job->algorithms_to_try > 0)
        return rf_gemm_search(rotation);
    if (job->stage == RF_STAGE_TIME) {
        RF_TRY(rf_rotation_launch_to_check(rotation));
        RF_TRY(rf_gemm_verify(probe, rotation->first.d));
    }
    /* Only now, because a broken GEMM would get zeros right. */
    if (job->has_zero_operands)
        RF_TRY(rf_rotation_use_zeros(rotation));

    if (job->stage == RF_STAGE_COUNT)
        return rf_probe_measure(probe);
    if (job->rung != RF_RUNG_SUSTAINED)
        return time_bursts(probe);
    const struct rf_sustained_work subject = {
        .repeat = rf_rotation_launch_into,
        .output = rotation->first.d,
        .output_bytes = (size_t)rotation->sets.d_bytes,
        .verify = job->has_zero_operands ? NULL : rf_gemm_verify,
    };
    return rf_probe_sustain(probe, &subject);
}

enum rf_status rf_run_gemm(struct rf_probe *probe)
{
    struct rf_rotation rotation = {.probe = probe};
    const enum rf_status status = measure(&rotation);
    rf_gemm_free(rotation.gemm);
    return status;
}
