/* Where a kernel stands under the roofs. docs/method.md gives the rules. */
#pragma once

#include "analysis/launch_group.h"

struct rf_verdict rf_judge(const struct rf_group *group, const struct rf_roofs *roofs);

/* The path whose roof applies to a count. Where counters cannot tell the accumulator or FP16
 * from BF16, it is the fastest candidate, so that no kernel is flattered. */
enum rf_path rf_judged_path(const struct rf_group *group, const struct rf_roofs *roofs,
                            enum rf_path path);
