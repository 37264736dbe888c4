/* The driver's launch calls, in one form. */
#pragma once

#include "inject/host_process.h"

enum rf_launch_kind {
    RF_LAUNCH_KERNEL,
    RF_LAUNCH_GRAPH,
    RF_LAUNCH_LEGACY, /* its block and arguments were set by earlier calls */
    RF_LAUNCH_MULTI_DEVICE,
};

struct rf_launch_call {
    enum rf_launch_kind kind;
    CUfunction function; /* may be a CUkernel */
    CUgraphExec graph;
    CUstream stream;             /* a per-thread default stream is named as such */
    struct rf_shape_entry shape; /* without its name */
    void **parameters;
    void **extra;
    unsigned kernels;
};

bool rf_is_launch_call(CUpti_CallbackId call);
struct rf_launch_call rf_launch_decode(CUpti_CallbackId call, const void *arguments);

/* A hash of a launch's arguments with their addresses masked. It tells problem sizes apart where
 * the grid does not, and is the same in every process. */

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
