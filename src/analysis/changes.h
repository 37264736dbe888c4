/* What changed between two runs. docs/commands.md gives the rules. */
#pragma once

#include "base/notes.h"
#include "catalog/counter_plan.h"

enum rf_change {
    RF_CHANGE_FAILED, /* these two are a probe's outcome in the later run */
    RF_CHANGE_INVALID,
    RF_CHANGE_SLOWER,
    RF_CHANGE_FASTER,
    RF_CHANGE_SAME,
    RF_CHANGE_ADDED,
    RF_CHANGE_REMOVED,
    RF_CHANGE_COUNT,
};

extern const char *const rf_change_names[RF_CHANGE_COUNT];

/* All unknown for a run that lacks the kernel. */
struct rf_kernel_figures {
    double launch_s;
    double launches;
    double seconds;
    double ops_per_s; /* for the earlier run, these three are known only if the kernel has moved */
    double intensity;
    double bytes_per_s;
};

struct rf_kernel_change {
    const struct rf_kernel *kernel; /* the later run's, unless it was removed */
    const struct rf_kernel *former; /* NULL unless both runs have it */
    enum rf_path path;
    enum rf_change status;
    struct rf_kernel_figures before;
    struct rf_kernel_figures after;
    double change_pct; /* of the time per launch */
    double noise_pct;
    double weight_s; /* the time that it gained or lost, or for a steady one the time it takes */
    bool is_in_tail; /* of the steady ones */
    struct rf_notes notes;
};

struct rf_roof_change {
    const struct rf_measurement *probe; /* the later run's, unless it was removed */
    enum rf_change status;
    double before_rate;
    double rate;
    double change_pct;
    double noise_pct;
    const char *failure; /* or NULL */
};

/* It points into the runs. */
struct rf_changes {
    struct rf_arena arena;            /* the caller frees it, after a failure too */
    struct rf_kernel_change *kernels; /* those that moved first, the weightiest leading */
    size_t kernel_count;
    bool has_kernels; /* on any path */
    struct rf_roof_change *roofs;
    size_t roof_count;
    size_t kernel_tally[RF_CHANGE_COUNT];
    size_t roof_tally[RF_CHANGE_COUNT];
    size_t compared;   /* pairs that could have been worse */
    double worst_pct;  /* the largest loss beyond noise: 0 for none, infinite for a failed probe */
    const char *worst; /* whose it is */
};

/* Of the kernels and probes on the `wanted` paths. */
enum rf_status rf_changes_find(const struct rf_run *before, const struct rf_run *after,
                               rf_path_set wanted, struct rf_changes *out, struct rf_error *err);

/* Divides each run's launches and seconds, as by its steps. */
void rf_changes_divide(struct rf_changes *changes, double before, double after);

/* Slower, faster or the same, for the times of about this many launches. */
enum rf_change rf_status_of_times(double before_s, double after_s, double launches);

/* By more than two steady runs differ. */
bool rf_roof_has_moved(double before_per_s, double after_per_s);
