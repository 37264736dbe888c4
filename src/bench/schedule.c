#include "bench/schedule.h"

#include <fnmatch.h>

bool rf_schedule_selects(const struct rf_bench_options *options, const char *name)
{
    const char *patterns = options->only;
    if (!patterns)
        return true;
    while (*patterns) {
        const size_t length = strcspn(patterns, ",");
        if (fnmatch(rf_phrase("%.*s", (int)length, patterns).text, name, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ',');
    }
    return false;
}

bool rf_schedule_wants(const struct rf_schedule *schedule, enum rf_path path)
{
    return (schedule->options->paths & RF_PATH_BIT(path)) && !rf_spec_lacks(schedule->spec, path);
}

bool rf_job_takes_zeros(const struct rf_job *job)
{
    return job->rung == RF_RUNG_PEAK || job->rung == RF_RUNG_GEMM;
}

void rf_job_use_zeros(struct rf_job *job)
{
    job->has_zero_operands = true;
    RF_APPEND(job->name, ".", "zeros");
}

void rf_schedule_add(struct rf_schedule *schedule, struct rf_job job)
{
    if (!job.name[0]) {
        RF_COPY(job.name, job.kernel);
        for (char *c = strchr(job.name, '_'); c; c = strchr(c, '_'))
            *c = '.';
    }
    if (!rf_schedule_selects(schedule->options, job.name))
        return;
    if (schedule->options->operands == RF_ZERO_OPERANDS && rf_job_takes_zeros(&job))
        rf_job_use_zeros(&job);
    job.is_beyond_budget = job.role == RF_ROLE_USER_SHAPE;
    job.position = schedule->count;
    job.stage = RF_STAGE_TIME;
    job.seed = schedule->options->seed;
    job.tuning.trips = schedule->options->trips;
    job.has_fixed_trips = job.tuning.trips > 0;
    /* Only what may become a roof runs long enough for a power reading. */
    const bool may_be_roof = job.rung != RF_RUNG_SWEEP && job.rung != RF_RUNG_GEMM && !job.caveat;
    job.budget_s = may_be_roof && !schedule->options->is_quick ? 0.2 : 0.05;
    job.usable_bytes = schedule->usable_bytes;
    job.image_folder = schedule->options->image_folder;
    RF_PUSH(&schedule->arena, schedule->jobs, schedule->count, job);
}

enum rf_status rf_schedule_refuse_empty(const struct rf_bench_options *options,
                                        struct rf_error *err)
{
    return RF_FAIL(
        err, RF_ERR_INPUT,
        "--only '%s' selects no probe on this card; try patterns such as 'gemm.*,dram.read'",
        options->only);
}
