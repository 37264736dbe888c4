/* What to try on a kernel, from its own numbers. docs/method.md gives the rules. */
#pragma once

#include "analysis/launch_group.h"

enum rf_advice_kind {
    RF_NO_ADVICE,
    RF_ADVICE_LAUNCH_BOUND,
    RF_ADVICE_TOO_FEW_BLOCKS,
    RF_ADVICE_RAISE_BATCH,
    RF_ADVICE_REUSE,
    RF_ADVICE_TENSOR_PATH,
    RF_ADVICE_FUSE,
    RF_ADVICE_TUNE,
    RF_ADVICE_REMARK, /* there is little to gain */
    RF_ADVICE_IDLE,   /* these three are about the time between kernels */
    RF_ADVICE_OVERLAP,
    RF_ADVICE_COPIES,
    RF_ADVICE_KIND_COUNT,
};

extern const char *const rf_advice_names[RF_ADVICE_KIND_COUNT];

struct rf_advice {
    enum rf_advice_kind kind;
    double saving_s; /* at most, over all its launches; unknown for a remark alone */
    char text[512];
};

/* The step that could save most. `previous` was first launched just before it, and may be NULL. */
struct rf_advice rf_advise(const struct rf_group *group, const struct rf_group *previous,
                           const struct rf_roofs *roofs);
