/* What a file says about one launch, or about the average of several. */
#ifndef RF_IMPORT_LAUNCH_H
#define RF_IMPORT_LAUNCH_H

#include "import/metric_names.h"

struct rf_metric_value {
    const struct rf_metric *metric;
    double value;
    double spread; /* of an average: its range over its value */
};

/* The run owns its text, and equal texts are one pointer. */
struct rf_launch {
    double id;
    const char *name;
    const char *grid;
    const char *block;
    int process;
    const char *card;
    double device_index;
    int sm_version;
    double launches;
    double timed_s;                   /* from a trace, over all of its launches */
    struct rf_metric_value *readings; /* per launch */
    size_t reading_count;
};

#endif
