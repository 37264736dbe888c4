/* Kernels with their counters turned into work, and like launches added together. */
#ifndef RF_ANALYSIS_GROUPS_H
#define RF_ANALYSIS_GROUPS_H

#include "catalog/counts.h"

struct rf_group {
    const struct rf_kernel *kernel; /* the first, which lends its name and ID */
    double launches;
    double seconds;
    enum rf_origin seconds_origin;
    struct rf_counts counted;
    enum rf_origin counted_origin;
    struct rf_work known;
};

struct rf_groups {
    struct rf_group *items; /* the caller frees it */
    size_t count;
};

struct rf_group rf_group_of(const struct rf_plans *plans, const struct rf_run *run, size_t kernel);

/* With `merge`, launches that share a device, name and launch shape make one group. In a
 * profile they must also share a process and do the same work: one grid may serve every size.
 * Without it, an imported row that covers several launches becomes their average. */
enum rf_status rf_groups_build(const struct rf_plans *plans, const struct rf_run *run, bool merge,
                               struct rf_groups *out, struct rf_error *err);

/* The paths with work on one device. */
rf_path_set rf_groups_paths(const struct rf_groups *groups, int device);

/* Their known time on one device, or with -1 on all. */
double rf_groups_seconds(const struct rf_groups *groups, int device);

/* Counted operations of `path`'s precision, on any unit. Unknown if `path` was not counted. */
double rf_group_counted_like(const struct rf_group *group, enum rf_path path);

/* The best figure for each path and level: the counted one, or else the known one. */
double rf_group_ops(const struct rf_group *group, enum rf_path path, enum rf_origin *origin);
double rf_group_bytes(const struct rf_group *group, enum rf_level level, enum rf_origin *origin);

/* rf_counts_lack_ops, where no work was stated. A total of rf_group_ops is then too low. */
bool rf_group_lacks_ops(const struct rf_group *group);

#endif
