/* A run's kernels, device by device, with like launches added together and judged. */
#pragma once

#include "analysis/launch_group.h"
#include "run/work_kind.h"

struct rf_device_groups {
    struct rf_packed_group **items; /* for rf_groups_get */
    size_t count;
    double seconds;    /* that are known; these two are filled by judging */
    rf_path_set paths; /* with work on them */
};

struct rf_groups {
    const struct rf_run *run;
    struct rf_device_groups *devices;
    enum rf_work_kind *kinds; /* of each of the run's kernels */
    size_t count;             /* on all devices */
    double seconds;
    struct rf_arena arena; /* remembers running out of memory, also in rf_groups_judge */
};

/* With `merge`, launches that share a device, name and launch shape make one group. In a
 * profile they must also share a process and do the same work: one grid may serve every size.
 * Without it, an imported row that covers several launches becomes their average. */
enum rf_status rf_groups_build(const struct rf_run *run, bool merge, struct rf_groups *out,
                               struct rf_error *err);

/* Once for each device, before its groups are read. A prediction's times become their floors. */
void rf_groups_judge(struct rf_groups *groups, int device, const struct rf_roofs *roofs);

/* Copies a device's group, counting in the order of the run's kernels. False past the last. */
bool rf_groups_get(const struct rf_groups *groups, int device, size_t position,
                   struct rf_group *out);

static inline enum rf_work_kind rf_kind_of_group(const struct rf_groups *groups,
                                                 const struct rf_group *group)
{
    return groups->kinds[group->kernel - groups->run->kernels];
}

/* Frees the groups of a device that has been reported. Their seconds and paths stay. */
void rf_groups_drop(struct rf_groups *groups, int device);

void rf_groups_free(struct rf_groups *groups);
