/* The path that a precision means when nothing more is said. */
#pragma once

#include "run/run.h"

/* Whether a kernel's or a benchmark's name says that it multiplies matrices. */
bool rf_names_a_gemm(const char *name);

/* Of one precision's paths, which must not be empty: the tensor unit with the usual accumulator, if
 * it is among them. FP64 code uses the vector unit, unless it is a GEMM. */
enum rf_path rf_path_assumed(rf_path_set paths, bool is_gemm);

/* Puts the operations on the assumed one of `paths`, and records whether the unit was left open. */
void rf_kernel_set_known_ops(struct rf_kernel *kernel, rf_path_set paths, double ops,
                             bool has_gemm_shape);
