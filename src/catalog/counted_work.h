/* Turns raw counters into operations and bytes. Live CUPTI values and imported files both come
 * through here, so real exports check both. */
#pragma once

#include "catalog/counter_plan.h"

enum rf_tensor_evidence {
    RF_TENSOR_ACCOUNTED, /* counted, or shown to be idle */
    RF_TENSOR_UNSEEN,    /* no counter tells whether the tensor cores worked */
    RF_TENSOR_UNCOUNTED, /* they worked, and no counter tells how much */
    RF_TENSOR_PARTIAL,   /* some of their work was counted, and other paths have no counter */
};

struct rf_counts {
    struct rf_work work;
    rf_path_set candidates[RF_PATH_COUNT]; /* all the paths that a path's count may belong to */
    rf_path_set lower_bounds;              /* paths for which a counter is missing */
    double unfused_ops[RF_PATH_COUNT];
    double
        level_floor_s[RF_COUNTED_LEVELS]; /* a level's time at the peak stored with its counter */
    enum rf_tensor_evidence tensor;

    /* From a live survey, for work that no set of counters has covered. Otherwise unknown. */
    bool is_surveyed;
    double ops_at_most[RF_PATH_COUNT];
    double busy_s[RF_PIPE_COUNT];
    bool has_unseen_pipe; /* a vector pipe has neither a count nor a witness */
};

struct rf_counts rf_counts_unknown(void);

/* Where counters cannot tell paths apart, the count goes to one in `expected` if it can. */
struct rf_counts rf_counts_evaluate(const struct rf_device *device,
                                    const struct rf_counters *counters, rf_path_set expected);

/* A survey saw this pipe at work, and its uncounted operations may be a good part of the whole. */
bool rf_counts_lack_ops_on(const struct rf_counts *counts, double seconds, enum rf_pipe pipe);

/* The same for any pipe; or no operations were found, and a pipe was not seen. A total of the
 * counted operations is then too low. */
bool rf_counts_lack_ops(const struct rf_counts *counts, double seconds);

/* The hardware's own duration. */
double rf_counted_seconds(const struct rf_counters *counters);

/* The cycles that rates per cycle are taken over. */
double rf_counted_cycles(const struct rf_counters *counters, double sms);

/* Whether the functions above can use this metric, on any chip. */
bool rf_metric_is_useful(const char *name);

/* Whether the time and the cycles depend on it. */
bool rf_metric_is_clock(const char *name);

/* How a useful metric combines over launches: as a sum, or a mean weighted by time or cycles. */
enum rf_metric_kind {
    RF_METRIC_AMOUNT,
    RF_METRIC_OVER_TIME,
    RF_METRIC_PER_CYCLE,
    RF_METRIC_KIND_COUNT,
};

enum rf_metric_kind rf_metric_kind(const char *name);

/* Imported files never are: they have no witness with its peak. */
bool rf_is_surveyed(const struct rf_counters *counters);

/* Completes `counts`, which holds the operations found, with what a live survey says of the work
 * that no set of counters has covered. `open` are the paths that lack a counter. */
void rf_bound_by_survey(struct rf_counts *counts, const struct rf_plan *plan,
                        const struct rf_counters *counters, double seconds, rf_path_set open);
