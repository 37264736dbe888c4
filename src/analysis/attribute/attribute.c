#include "analysis/attribute/attribute.h"

static void state_work(struct rf_run *run, const struct rf_work_sources *sources)
{
    RF_EACH (statement, sources->statements, sources->statement_count)
        statement->matched_count += rf_state_work(run, statement);
}

static enum rf_status credit_trace(struct rf_run *run, const struct rf_work_sources *sources,
                                   struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    int *main_kernels = rf_arena_alloc(&arena, run->kernel_count * sizeof *main_kernels);
    RF_NEED_MEMORY(main_kernels, err);
    RF_TRY(
        rf_credit_operators(run, sources->statements, sources->statement_count, main_kernels, err));
    /* A saved run keeps what was stated for a kernel, which gives way to its operator's. */
    RF_EACH (k, run->kernels, run->kernel_count)
        if (run->credits[k - run->kernels].statement && k->known_origin == RF_ANALYTIC)
            rf_kernel_forget_work(k);
    state_work(run, sources);
    return rf_credit_work(run, main_kernels, err);
}

enum rf_status rf_attribute_work(struct rf_run *run, struct rf_work_sources *sources,
                                 struct rf_error *err)
{
    size_t from_own_processes;
    rf_credits_withdraw(run);
    if (run->process_count > 1)
        RF_TRY(rf_borrow_counts(run, run, &from_own_processes, err));
    if (sources->counts)
        RF_TRY(rf_borrow_counts(run, sources->counts, &sources->borrowed_count, err));
    RF_EACH (statement, sources->statements, sources->statement_count)
        statement->matched_count = 0;
    if (rf_run_is_trace(run))
        return credit_trace(run, sources, err);
    state_work(run, sources);
    return RF_OK;
}
