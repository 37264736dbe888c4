/* Where a kernel stands under the roofs. docs/method.md gives the rules. */
#ifndef RF_ANALYSIS_ROOFLINE_H
#define RF_ANALYSIS_ROOFLINE_H

#include "analysis/groups.h"
#include "analysis/roofs.h"

struct rf_verdict {
    enum rf_path main_path;   /* the one with most operations, or RF_NO_PATH */
    rf_path_set upper_bounds; /* counts that constant loads may explain, and that decide nothing */
    const char *bound;        /* NULL when there is no verdict */
    const char *withheld;     /* then, why */
    const char *roof_source;
    const char *caveat; /* what a survey left open; may be NULL */
    double floor_s;
    double headroom_s;
};

struct rf_verdict rf_judge(const struct rf_group *group, const struct rf_roofs *roofs);

/* The path whose roof applies to a count. Where counters cannot tell the accumulator or FP16
 * from BF16, it is the fastest candidate, so that no kernel is flattered. */
enum rf_path rf_judged_path(const struct rf_group *group, const struct rf_roofs *roofs,
                            enum rf_path path);

#endif
