/* The host reference for the peak kernels, from the layouts in NVIDIA's PTX manual. */
#pragma once

#include "bench/peak/kernels.h"
#include "cuda/kernel_args.h"

/* Few enough that every accumulator, BF16's included, stays exact. */
enum { RF_PEAK_CHECK_TRIPS = 2 };

/* Compares every accumulator of every thread, so that a single faulty SM shows. `sink` comes from
 * that many trips over small integers, with 1 as the FMA kernels' multiplier. */
enum rf_status rf_peak_check(const struct rf_peak_kernel *kernel,
                             const struct rf_peak_operands *operands, const void *sink,
                             size_t blocks, struct rf_error *err);
