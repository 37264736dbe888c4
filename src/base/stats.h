#pragma once

#include "base/base.h"

enum { RF_MAX_SAMPLES = 64 };

struct rf_summary {
    double median;
    double spread;       /* half the interquartile range, as a fraction of the median */
    size_t median_index; /* the sample at the median; the lower of the two for an even count */
};

void rf_sort_ascending(double *values, size_t count);

/* Of at least one value, in order; between two it interpolates. */
double rf_quantile(const double *sorted, size_t count, double fraction);

/* Needs 1 to RF_MAX_SAMPLES samples. */
struct rf_summary rf_summarize(const double *samples, size_t count);
