/* A chart's points and axes, for the formats that draw it. */
#pragma once

#include "document/document.h"

/* Powers of ten. */
struct rf_axis {
    double least;
    double most;
};

struct rf_plot {
    const struct rf_chart *chart;
    struct rf_point
        *points; /* longest first, with unknowns for what is missing; the caller frees them */
    size_t point_count;
    size_t stream_count; /* those of them with no operations */
    size_t predicted_count;
    size_t left_out;   /* points with too few figures to be drawn */
    bool has_roofline; /* it has a roof, or a point with operations */
    struct rf_axis intensity;
    struct rf_axis ops_per_s;
    struct rf_axis bytes_per_s;
    double highest_roof;
};

enum rf_status rf_plot_build(const struct rf_chart *chart, struct rf_plot *out,
                             struct rf_error *err);

/* From 0 at the axis's least to 1 at its most. */
static inline double rf_axis_share(struct rf_axis axis, double value)
{
    return (log10(value) - axis.least) / (axis.most - axis.least);
}

/* "0.01", "100", "10 k", "1 T". */
void rf_tick_text(int power, char *out, size_t size);

/* "989.4 TFLOP/s", or with RF_NO_PATH "3,350 GB/s". `out` has RF_CELL_BYTES_MAX. */
void rf_roof_text(double per_s, enum rf_path path, char *out);

extern const char *const rf_level_titles[RF_COUNTED_LEVELS];
