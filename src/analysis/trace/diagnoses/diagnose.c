#include "analysis/trace/diagnoses/subject.h"

enum rf_status rf_diagnose(const struct rf_trace_findings *findings, struct rf_arena *arena,
                           struct rf_diagnoses *out, struct rf_error *err)
{
    struct rf_subject s = {.found = *findings, .arena = arena};
    *out = (struct rf_diagnoses){0};
    RF_NEED_MEMORY(rf_subject_fill(&s), err);
    if (!(s.all.wall_s > 0))
        return RF_OK;
    rf_diagnose_host(&s);
    rf_diagnose_waits(&s);
    rf_diagnose_kernels(&s);
    rf_savings_rank(&s.savings);
    rf_make_remarks(&s, out->remarks);
    out->savings = s.savings;
    RF_NEED_MEMORY(!arena->exhausted, err);
    return RF_OK;
}
