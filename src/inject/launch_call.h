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
