/* Collects what a profiler file says about each launch, from rows that may come in any order. */
#pragma once

#include "import/launch_totals.h"
#include "text/cells.h"
#include "text/decimal_mark.h"

/* The cells that identify a launch; NULL or "" where the file has none. */
struct rf_launch_key {
    const char *id;
    const char *kernel;
    const char *pid;
    const char *command;
    const char *host;
    const char *grid;
    const char *block;
    const char *device; /* "0", "Tesla V100-SXM2-16GB (0)" or a name */
    const char *compute_capability;
    const char *launches; /* that its figures average */
    long series; /* tells apart launches that are otherwise alike, as in files joined end to end */
};

struct rf_launches {
    struct rf_run *run;
    const struct rf_line *line; /* that is being read */
    struct rf_metrics metrics;
    struct rf_decimal decimal;
    struct rf_kernel_map totals;
    struct rf_open_launch *open; /* those that may get more rows */
    struct rf_arena open_arena;
    struct rf_launch *current;
    size_t count;
    int last_process; /* -1 at first */

    /* A long file's launches are added up as it is read, if they come in order. */
    bool may_add_up;
    bool has_added_up;
    bool is_spoilt; /* it turned out not to be in order, and must be read again */
    long closed_series;
    double closed_id;
};

void rf_launches_free(struct rf_launches *launches);

/* Makes this launch the current one, adding it if it is new. */
enum rf_status rf_launches_select(struct rf_launches *launches, const struct rf_launch_key *key);

/* For a reader that may return to any earlier launch. */
void rf_launches_keep_open(struct rf_launches *launches);

/* Records a metric of the current launch, if it is one that rafter uses. `range` is the minimum and
 * the maximum of an average, or NULL. */
enum rf_status rf_launches_record(struct rf_launches *launches, const struct rf_metric *metric,
                                  const char *text, const char *const range[2]);

/* Turns what is still open into the run's kernels. */
enum rf_status rf_launches_finish(struct rf_launches *launches);

/* "(32, 8, 1)" becomes "32,8,1". */
const char *rf_launch_dimensions(struct rf_arena *arena, const char *text);

/* Sets the card's name and index from a cell like rf_launch_key's `device`. */
void rf_launch_set_device(struct rf_arena *arena, struct rf_launch *launch, const char *text);
