/* A hash of a launch's arguments with their addresses masked. It tells problem sizes apart where
 * the grid does not, and is the same in every process. */
#pragma once

#include "inject/launch_call.h"

struct rf_parameters {
    struct rf_parameter {
        size_t offset;
        size_t bytes;
    } * items;
    size_t count;
};

/* Asks the driver. Empty if it cannot tell. The caller frees `items`. */
struct rf_parameters rf_parameters_of(CUfunction function);

/* Calls must not overlap. */
uint64_t rf_fingerprint(const struct rf_parameters *parameters,
                        const struct rf_launch_call *launch);
