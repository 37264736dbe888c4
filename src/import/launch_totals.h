/* Turns launches into a run's kernels, which hold totals. */
#pragma once

#include "import/metric_names.h"
#include "run/kernel_key.h"

struct rf_metric_value {
    const struct rf_metric *metric;
    double value;
    double spread; /* of an average: its range over its value */
};

/* What a file says about one launch, or about the average of several. The run owns its text, and
 * equal texts are one pointer. */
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

/* With `totals`, a launch joins the kernel of an earlier one with the same name, shape and
 * counters, so that memory follows the number of distinct kernels. It changes the readings. */
enum rf_status rf_launch_add(struct rf_run *run, struct rf_launch *launch,
                             struct rf_kernel_map *totals, struct rf_error *err);

/* The position of the launch's card in the run, added if it is new; -1 without memory. */
int rf_launch_device(struct rf_run *run, const struct rf_launch *launch);
