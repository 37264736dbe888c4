#include "analysis/attribute/attribute.h"

enum rf_status rf_attribute_work(struct rf_run *run, struct rf_work_sources *sources,
                                 struct rf_error *err)
{
    size_t from_own_processes;
    if (run->process_count > 1)
        RF_TRY(rf_borrow_counts(run, run, &from_own_processes, err));
    if (sources->counts)
        RF_TRY(rf_borrow_counts(run, sources->counts, &sources->borrowed_count, err));
    for (size_t i = 0; i < sources->statement_count; i++)
        sources->statements[i].matched_count = rf_state_work(run, &sources->statements[i]);
    return RF_OK;
}
