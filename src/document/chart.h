/* A roofline, in base units. Its points stand for rows of the document's charted table. */
#pragma once

#include "run/path.h"

/* Unknown where the chart has none. */
struct rf_chart_roof {
    double per_s;
    double before_per_s;
    bool is_measured;
    bool is_used; /* by a point */
};

/* Where a point was in an earlier run. */
struct rf_former_point {
    double ops_per_s;
    double bytes_per_s;
    double intensity;
    enum rf_path path;
    const char *kernel; /* NULL unless it was renamed */
};

/* What is missing is unknown. The axes are logarithmic, so that goes for a figure of zero too. */
struct rf_point {
    const char *kernel; /* owned by the document */
    size_t row;
    enum rf_path path;
    bool is_predicted;
    double seconds;
    double ops_per_s; /* without it, the point is shown against the DRAM roof alone */
    double bytes_per_s;
    double intensities[RF_COUNTED_LEVELS];
    const struct rf_former_point *before; /* all unknown unless it has moved */
};

struct rf_chart {
    char title[384];
    bool is_of_operators; /* a trace's: it has only the roofs that they use, and is narrow */
    bool is_of_roofs;     /* a bench run's: they are its subject, so all of them are shown */
    struct rf_chart_roof paths[RF_PATH_COUNT];
    struct rf_chart_roof levels[RF_COUNTED_LEVELS];
    struct rf_point *points; /* the longest first */
    size_t point_count;
    size_t left_out_count; /* rows with too few figures to be drawn in their place */
};
