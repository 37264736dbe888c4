#include "import/join/join.h"

#include "import/join/like_kernels.h"

static const struct rf_join *join_for(const struct rf_run *run)
{
    static const struct rf_join *const joins[] = {&rf_ncu_join, &rf_nvprof_join};
    for (size_t i = 0; run->mode && i < RF_COUNT(joins); i++)
        if (strcmp(run->mode, joins[i]->mode) == 0)
            return joins[i];
    return NULL;
}

bool rf_runs_complement(struct rf_run *a, struct rf_run *b)
{
    const struct rf_join *join = join_for(a);
    return join && join == join_for(b) && join->complement(a, b);
}

enum rf_status rf_runs_join(struct rf_run **a, struct rf_run *b, struct rf_error *err)
{
    struct rf_run *joined = join_for(b)->join(*a, b);
    rf_run_free(joined == b ? *a : b);
    *a = joined;
    return joined->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

enum rf_status rf_join_within(struct rf_run *run, struct rf_error *err)
{
    const struct rf_join *join = join_for(run);
    if (join)
        join->join_within(run);
    return run->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
