/* From a profiler's rows to a run's kernels: what each metric means (metric_names.c), the launches
 * whose rows may come in any order (open_launches.c), and their totals (launch_totals.c). */
#pragma once

#include "base/hash_table.h"
#include "catalog/counted_work.h"
#include "run/kernel_key.h"
#include "text/cells.h"
#include "text/numbers.h"

enum rf_metric_target {
    RF_NOT_KEPT,
    RF_TO_COUNTER,
    RF_TO_KERNEL, /* a number at `offset` in its rf_kernel */
    RF_TO_DEVICE, /* the same, in its rf_device */
    RF_TO_CARD_NAME,
};

/* What a name and a unit mean, worked out once for each pair that a file holds. */
struct rf_metric {
    UT_hash_handle hh; /* its key is the title and the unit, each with its NUL */
    enum rf_metric_target target;
    const char *title; /* as the file has it */
    const char *unit;
    const char *name; /* NVIDIA's; equal names are one pointer, and the run owns it */
    bool has_valid_unit;
    int exponent; /* to base units */
    size_t offset;
    enum rf_metric_kind kind;
    bool is_clock;
    bool is_optional; /* it only explains a time, so a file is never refused on its account */
};

struct rf_metrics {
    struct rf_arena *names; /* the run's */
    struct rf_arena arena;
    struct rf_metric *known;
};

/* Never NULL: without memory the metric is not kept, and the arena remembers why. */
const struct rf_metric *rf_metrics_find(struct rf_metrics *metrics, const char *title,
                                        const char *unit);

/* Whether a title is a metric's name, and no label. */
bool rf_is_metric_name(const char *title);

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

/* The same for a value in base units, unless the launch has one already. */
enum rf_status rf_launches_record_value(struct rf_launches *launches,
                                        const struct rf_metric *metric, double value);

/* Turns what is still open into the run's kernels. */
enum rf_status rf_launches_finish(struct rf_launches *launches);

/* "(32, 8, 1)" becomes "32,8,1". */
const char *rf_launch_dimensions(struct rf_arena *arena, const char *text);

/* Sets the card's name and index from a cell like rf_launch_key's `device`. */
void rf_launch_set_device(struct rf_arena *arena, struct rf_launch *launch, const char *text);
