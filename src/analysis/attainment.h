/* The one share of its roof that a kernel is shown with, ranked by and gated on. */
#pragma once

#include "analysis/kernel_facts.h"

/* What the share measures. */
enum rf_measure {
    RF_NO_MEASURE,
    RF_MEASURE_OPERATIONS,
    RF_MEASURE_BYTES,
    RF_MEASURE_BUSY_DRAM,
    RF_MEASURE_BUSY_PIPE,
    RF_MEASURE_BUSY_ISSUE,
    RF_MEASURE_LESS_WASTE,
    RF_MEASURE_COUNT,
};

extern const char *const rf_measure_names[RF_MEASURE_COUNT];

/* At the clock that ran, where that is known. */
struct rf_attainment {
    double pct;
    double headroom_s; /* the rest of its time; unknown where nothing can be promised */
    enum rf_measure measure;
    bool is_upper_bound; /* a unit was that busy, with work that may not be needed */
};

struct rf_attainment rf_attainment_of(const struct rf_kernel_facts *facts);
