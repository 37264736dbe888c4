/* "Did you mean": finds the closest of a series of names. */
#pragma once

#include "base/base.h"

struct rf_nearest {
    const char *wanted;
    size_t distance;
    char names[256]; /* the closest so far, comma-separated; empty when none is close */
};

void rf_nearest_offer(struct rf_nearest *nearest, const char *candidate);
