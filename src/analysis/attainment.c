#include "analysis/attainment.h"

#include "analysis/diagnoses.h"

const char *const rf_measure_names[RF_MEASURE_COUNT] = {
    NULL, "operations", "bytes", "busy DRAM", "busy pipe", "busy issue", "needed work"};

/* Shares that differ by less are the same one, rounded. */
static const double close_pct = 0.5;

static enum rf_measure measure_of(const struct rf_kernel_facts *f, double pct)
{
    if (f->verdict.bound && pct < f->pct_of_roof + close_pct) {
        const bool is_arithmetic = f->verdict.bound == RF_BOUND_NONE
                                       ? f->compute_s > f->dram_s
                                       : f->verdict.bound == RF_BOUND_COMPUTE;
        return is_arithmetic ? RF_MEASURE_OPERATIONS : RF_MEASURE_BYTES;
    }
    if (pct < f->busy_pct[RF_UNIT_DRAM] + close_pct)
        return f->verdict.bound || !rf_is_known(f->of[RF_BUSY_DRAM]) ? RF_MEASURE_BYTES
                                                                     : RF_MEASURE_BUSY_DRAM;
    return f->top_pipe == RF_BUSY_ISSUE && pct < f->busy_pct[RF_UNIT_VECTOR] + close_pct
               ? RF_MEASURE_BUSY_ISSUE
               : RF_MEASURE_BUSY_PIPE;
}

struct rf_attainment rf_attainment_of(const struct rf_kernel_facts *f)
{
    /* Where no saving is promised, for work that nothing counted, the counted work has a share. */
    const double pct = rf_known_or(100 - rf_percent(f->headroom_s, f->seconds), f->pct_of_roof);
    if (!rf_is_known(pct))
        return (struct rf_attainment){RF_UNKNOWN, f->headroom_s, RF_NO_MEASURE, false};
    const double needed_pct = rf_pct_without_waste(f);
    const bool has_waste = needed_pct < pct - close_pct;
    const enum rf_measure measure = measure_of(f, pct);
    return (struct rf_attainment){
        .pct = has_waste ? needed_pct : pct,
        .headroom_s = has_waste ? f->seconds * (1 - needed_pct / 100) : f->headroom_s,
        .measure = has_waste ? RF_MEASURE_LESS_WASTE : measure,
        .is_upper_bound = measure == RF_MEASURE_BUSY_PIPE || measure == RF_MEASURE_BUSY_ISSUE ||
                          (measure == RF_MEASURE_BUSY_DRAM && !rf_is_known(f->sector_ratio)),
    };
}
