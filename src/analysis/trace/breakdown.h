/* Where a trace's wall time went, from 100% down to the MFU. It is summed over lanes. */
#pragma once

#include "analysis/lanes.h"
#include "analysis/trace/credited_work.h"

/* Its times add up to wall_s: kernels that overlap share their stretch in proportion. */
struct rf_breakdown {
    double wall_s;
    double idle_s;
    double host_late_s; /* of idle_s */
    double exposed_communication_s;
    double copies_s;                    /* copies and fills, which are not kernels */
    double kinds_s[RF_WORK_KIND_COUNT]; /* without the matrix work that is in the next two */
    double below_peak_s;
    double at_peak_s;

    double mfu_pct;      /* unknown where no matrix work is known */
    bool is_lower_bound; /* since some matrix work, or what may be that, is unknown */
    double unknown_pct;  /* of the wall time, in computing kernels whose work is not known */
    double peak_ops_per_s[RF_PATH_COUNT]; /* that the MFU used; unknown for the other paths */
    bool has_several_peaks;               /* for one path, since the cards differ */
};

struct rf_breakdown rf_breakdown_of(const struct rf_run_work *work, const struct rf_lanes *lanes,
                                    const struct rf_roofs *roofs);
