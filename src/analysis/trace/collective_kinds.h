/* One plain name for each collective, whatever a trace or a kernel calls it. */
#pragma once

#include "base/base.h"

enum rf_meeting_rule {
    RF_ALL_MEET,           /* every rank of the group calls it, with the same size */
    RF_ALL_MEET_ANY_SIZES, /* or each with its own */
    RF_TWO_MEET,           /* and the trace does not say which two */
    RF_ANY_MEET,           /* nothing is known of it */
};

struct rf_collective_kind {
    const char *name;
    const char *spellings[2]; /* in lower case, with no marks */
    double passes;            /* of the buffer over a rank's link */
    bool keeps_own_part;      /* so that one part in `ranks` is not sent */
    enum rf_meeting_rule rule;
};

/* By the trace's name, which may be NULL, or else by the kernel's. Never NULL. */
const struct rf_collective_kind *rf_collective_kind_of(const char *name, const char *kernel_name);

/* What nccl-tests counts for its bus bandwidth. Unknown for a rank that is alone. */
double rf_bus_bytes(const struct rf_collective_kind *kind, double bytes, double ranks);
