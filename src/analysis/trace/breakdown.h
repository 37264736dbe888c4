/* Where a trace's wall time went, from 100% down to the MFU. It is summed over lanes. */
#pragma once

#include "analysis/lanes.h"
#include "analysis/trace/credited_work.h"

/* Why a computing kernel's work is not known. */
enum rf_unknown_cause {
    RF_UNKNOWN_WITHOUT_SHAPES,
    RF_UNKNOWN_WITHOUT_OPERATOR,
    RF_UNKNOWN_WITHOUT_FORMULA, /* or one that the trace has enough for */
    RF_UNKNOWN_IN_WHOLE_GRAPH,
    RF_UNKNOWN_OVERSTATED,
    RF_UNKNOWN_CAUSE_COUNT,
};

/* Its times add up to wall_s: kernels that overlap share their stretch in proportion. */
struct rf_breakdown {
    double wall_s;
    double start_up_s; /* as rf_start_up_s gives it; no other part has this time */
    double idle_s;
    double host_late_s; /* of idle_s */
    double exposed_communication_s;
    double copies_s;                    /* copies and fills, which are not kernels */
    double kinds_s[RF_WORK_KIND_COUNT]; /* without what is in the next three */
    double whole_graphs_s;
    double below_peak_s; /* these two are of the matrix work that is known */
    double at_peak_s;

    double mfu_pct;      /* unknown where no matrix work is known, or no peak, or it is over 100 */
    bool exceeds_wall;   /* the last of those */
    bool is_lower_bound; /* since some matrix work, or what may be that, is unknown */
    bool beats_peak;     /* so that the MFU is more than at_peak_s */
    bool lacks_peak;     /* for some matrix work that is known */
    double unknown_pct;  /* of the wall time, in computing kernels whose work is not known */
    double unknown_s[RF_UNKNOWN_CAUSE_COUNT];
    double peak_ops_per_s[RF_PATH_COUNT]; /* that the MFU used; 0 for the other paths */
    bool has_several_peaks; /* for one path, since the cards differ; it has the least */
};

/* Whether it is one in which no kernel ran, as before the first of a trace with no steps. */
bool rf_is_start_up(const struct rf_slice *slice);

/* Their time, if the trace has no steps and they are over a tenth of it; or else 0. */
double rf_start_up_s(const struct rf_run *run);

struct rf_breakdown rf_breakdown_of(const struct rf_run_work *work, const struct rf_lanes *lanes);

/* The computing kernels that have no operator, whole graphs aside. */
struct rf_unattributed {
    double launches;
    bool precedes_recording; /* it seems, since the trace has steps and they are in none */
};

struct rf_unattributed rf_unattributed_of(const struct rf_run_work *work);
