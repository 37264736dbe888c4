/* What the ways of joining share: finding a kernel's like in another run. */
#pragma once

#include "run/kernel_key.h"

/* Some of a run's kernels, which follow each other. */
struct rf_kernel_span {
    struct rf_run *run;
    struct rf_kernel *kernels;
    size_t count;
};

static inline struct rf_kernel_span rf_all_kernels(struct rf_run *run)
{
    return (struct rf_kernel_span){run, run->kernels, run->kernel_count};
}

/* Those of one key make a list, in the run's order. */
struct rf_like_kernel {
    struct rf_kernel *kernel;
    struct rf_like_kernel *next;
    bool is_taken;
};

struct rf_like_kernels {
    enum rf_key_level level; /* by name, or by shape and card */
    struct rf_kernel_map lists;
    struct rf_like_kernel *items; /* one for each of the span's kernels; NULL without memory */
};

struct rf_like_kernels rf_like_kernels_of(struct rf_kernel_span span, enum rf_key_level level);
void rf_like_kernels_free(struct rf_like_kernels *likes);

/* The list of those that are like this kernel of any run; or NULL. */
struct rf_like_kernel *rf_first_like(const struct rf_like_kernels *likes, const struct rf_run *run,
                                     const struct rf_kernel *kernel);

/* Closes up the span's kernels that are not taken, and returns how many those are. */
size_t rf_drop_taken(const struct rf_like_kernels *likes, struct rf_kernel_span span);

/* What one of the files does not say cannot differ: a summary names no card. */
bool rf_may_be_one_card(const struct rf_device *a, const struct rf_device *b);

/* The same for two kernels' cards and programs. */
bool rf_may_share_origin(const struct rf_run *a_run, const struct rf_kernel *a,
                         const struct rf_run *b_run, const struct rf_kernel *b);

/* A way of joining: the functions of join.h, for the runs of one profiler. `join` leaves the result
 * in one of the two, and returns that. Without memory it, or `join_within`, exhausts that run's. */
struct rf_join {
    const char *mode;
    bool (*complement)(struct rf_run *a, struct rf_run *b);
    struct rf_run *(*join)(struct rf_run *a, struct rf_run *b);
    void (*join_within)(struct rf_run *run);
};

extern const struct rf_join rf_ncu_join, rf_nvprof_join;
