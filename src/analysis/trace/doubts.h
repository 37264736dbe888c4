/* When work from shapes is no ground for a verdict. */
#pragma once

#include "analysis/attribute/credit.h"

/* Why no headroom is promised, although the work is known. */
enum rf_doubt {
    RF_NO_DOUBT,
    RF_BEATS_DRAM, /* L2 served it, or the shapes overstate it */
    RF_BEATS_PEAK, /* a method with fewer operations, as Winograd's */
    RF_STATES_TOO_MUCH,
    RF_COARSE_CLOCK,
    RF_MAY_MOVE_LESS,
    RF_DOUBT_COUNT,
};

extern const char *const rf_doubt_texts[RF_DOUBT_COUNT];

/* Of a judged group. `tick_s` is its trace's, and may be unknown. */
enum rf_doubt rf_doubt_of(const struct rf_group *group, double tick_s, bool may_move_less);

/* Whether its work is the user's word. */
bool rf_is_stated(const struct rf_credit *credit);

/* Of its process's clock; unknown where that is fine enough. */
double rf_tick_s_of(const struct rf_run *run, const struct rf_kernel *kernel);

/* NULL where the work is known, and for communication. */
const char *rf_why_work_is_unknown(const struct rf_credit *credit, const struct rf_kernel *kernel);

/* NULL unless its operations are known, but not their precision or its bytes. */
const char *rf_what_work_lacks(const struct rf_credit *credit);

/* Takes back the verdict on a trace's kernels if there is a doubt, and says why they have none. */
void rf_doubt_verdict(struct rf_group *group, const struct rf_run *run);
