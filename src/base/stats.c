#include "base/stats.h"

static int ascending(const void *left, const void *right)
{
    return RF_COMPARE(*(const double *)left, *(const double *)right);
}

double rf_quantile(const double *sorted, size_t count, double fraction)
{
    const double position = fraction * (double)(count - 1);
    const double below = sorted[(size_t)floor(position)];
    const double above = sorted[(size_t)ceil(position)];
    return below + (above - below) * (position - floor(position));
}

void rf_sort_ascending(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

struct rf_summary rf_summarize(const double *samples, size_t count)
{
    double sorted[RF_MAX_SAMPLES];
    memcpy(sorted, samples, count * sizeof *samples);
    rf_sort_ascending(sorted, count);

    struct rf_summary summary = {.median = rf_quantile(sorted, count, 0.5)};
    const double interquartile =
        rf_quantile(sorted, count, 0.75) - rf_quantile(sorted, count, 0.25);
    summary.spread = rf_ratio(interquartile / 2, summary.median);
    for (size_t i = 0; i < count; i++)
        if (samples[i] == sorted[(count - 1) / 2])
            summary.median_index = i;
    return summary;
}
