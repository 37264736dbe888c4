/* How much input rafter takes: far more than real use, and little enough to refuse quickly. */
#pragma once

#include "base/base.h"

enum rf_limit {
    RF_FILE_BYTES,
    RF_PIPED_BYTES,
    RF_INFLATED_BYTES,
    RF_JSON_BYTES,
    RF_KERNEL_COUNT,
    RF_DEVICE_COUNT,
    RF_NAME_BYTES,
    RF_LIMIT_COUNT,
};

/* Passes anything while RAFTER_NO_LIMITS is set, so that no saved run is ever out of reach. */
enum rf_status rf_limit_check(enum rf_limit limit, double amount, struct rf_error *err);
