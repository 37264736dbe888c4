#include "report/trace/waits.h"

enum rf_status rf_find_waits(struct rf_job *job, struct rf_error *err)
{
    const struct rf_run *run = job->whole->run;
    RF_TRY(rf_steps_find(&job->work, job->arena, &job->steps, err));
    RF_TRY(rf_gaps_find(run, &job->lanes, job->arena, &job->gaps, err));
    RF_TRY(rf_collectives_find(run, &job->lanes, job->roofs, job->arena, &job->collectives, err));
    rf_steps_allow_for_clocks(&job->steps, job->collectives.clock_spread_s);
    job->ranks = rf_ranks_of_trace(run, &job->lanes, &job->collectives, job->arena);
    return RF_OK;
}
