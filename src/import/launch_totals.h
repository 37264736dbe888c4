/* Turns launches into a run's kernels, which hold totals. */
#ifndef RF_IMPORT_LAUNCH_TOTALS_H
#define RF_IMPORT_LAUNCH_TOTALS_H

#include "import/launch.h"

struct rf_launch_totals {
    struct rf_run *run;
    struct rf_arena arena;
    struct rf_like_kernel *like;
};

/* With `add_up`, a launch joins the kernel of an earlier one with the same name, shape and
 * counters, so that memory follows the number of distinct kernels. It changes the readings. */
enum rf_status rf_launch_totals_add(struct rf_launch_totals *totals, struct rf_launch *launch,
                                    bool add_up, struct rf_error *err);

/* The position of the launch's card in the run, added if it is new; -1 without memory. */
int rf_launch_device(struct rf_run *run, const struct rf_launch *launch);

void rf_launch_totals_free(struct rf_launch_totals *totals);

#endif
