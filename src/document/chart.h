/* A roofline, in base units. Its points are rows of the document's charted table, read by these
 * keys: id, kernel, origin, precision, seconds, ops_per_s, intensity, l2_intensity, l1_intensity
 * and bytes_per_s; and for a point that has moved, before_ops_per_s, before_intensity and
 * before_bytes_per_s. A row with no operations is shown against the DRAM roof alone. */
#ifndef RF_DOCUMENT_CHART_H
#define RF_DOCUMENT_CHART_H

#include <jansson.h>

#include "run/path.h"

/* Unknown where the chart has none. */
struct rf_chart_roof {
    double per_s;
    double before_per_s;
    bool is_measured;
    bool is_used; /* by a point */
};

struct rf_chart {
    char title[384];
    struct rf_chart_roof paths[RF_PATH_COUNT];
    struct rf_chart_roof levels[RF_COUNTED_LEVELS];
    json_t *positions;     /* of its rows */
    size_t withheld_count; /* rows that it would misplace */
};

#endif
