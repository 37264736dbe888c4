#pragma once

#include "base/base.h"

/* An M x K matrix times a K x N one. */
struct rf_gemm_shape {
    uint64_t m, n, k;
};

static inline double rf_gemm_ops(struct rf_gemm_shape shape)
{
    return 2.0 * (double)shape.m * (double)shape.n * (double)shape.k;
}

/* Reads "MxNxK". */
enum rf_status rf_gemm_shape_parse(const char *text, struct rf_gemm_shape *out,
                                   struct rf_error *err);

/* "bf16 x bf16 + fp32 -> bf16", from a struct rf_gemm_form; empty if that is not known. */
struct rf_phrase rf_gemm_types(const void *form);
