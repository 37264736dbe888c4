/* A chart's axes, for the formats that draw it. */
#pragma once

#include "document/document.h"

/* Powers of ten. */
struct rf_axis {
    double least;
    double most;
};

struct rf_plot {
    const struct rf_chart *chart;
    size_t stream_count; /* points with no operations */
    size_t predicted_count;
    bool has_roofline; /* it has a roof, or a point with operations */
    struct rf_axis intensity;
    struct rf_axis ops_per_s;
    struct rf_axis bytes_per_s;
    double highest_roof;
};

struct rf_plot rf_plot_of(const struct rf_chart *chart);

/* From 0 at the axis's least to 1 at its most. */
static inline double rf_axis_share(struct rf_axis axis, double value)
{
    return (log10(value) - axis.least) / (axis.most - axis.least);
}

/* "0.01", "100", "10 k", "1 T". */
struct rf_phrase rf_tick_text(int power);

/* Draws each chart that has points in characters, within `width` columns. Every line starts with
 * `indent`. An empty line comes before each chart, and `heading` before the first. */
void rf_write_text_charts(FILE *out, const struct rf_document *document, const char *heading,
                          const char *indent, size_t width);
