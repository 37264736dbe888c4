/* A GEMM job's matrices. Launches take turns on several sets of them, so that none finds its
 * operands in L2. */
#pragma once

#include "bench/gemm/probe.h"

struct rf_matrix_sets {
    double a_bytes, b_bytes, d_bytes; /* one set's, padded */
    double count;
};

struct rf_rotation {
    struct rf_probe *probe;
    struct rf_gemm *gemm;
    struct rf_matrix_sets sets;
    struct rf_gemm_operands first;
    struct rf_gemm_algorithm algorithm; /* that the launches below use */
    uint64_t launches;
};

/* Needs `probe`. Fills the operands and the probe's workload. Free `gemm`, after a failure too. */
enum rf_status rf_rotation_prepare(struct rf_rotation *rotation);

enum rf_status rf_rotation_use_zeros(struct rf_rotation *rotation);

/* An rf_launch_fn; `user` is the rotation. */
int rf_rotation_launch(void *stream, void *user);

/* Multiplies the first set, which is the one that the host's reference is of, into `d`. */
enum rf_status rf_rotation_launch_into(void *user, uint64_t d);

/* The same into that set's own output, which is first spoilt. */
enum rf_status rf_rotation_launch_to_check(struct rf_rotation *rotation);
