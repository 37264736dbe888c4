/* The operands that a peak kernel is checked and timed with. */
#pragma once

#include "bench/peak/kernels.h"
#include "cuda/kernel_args.h"

enum rf_peak_data { RF_PEAK_SMALL_INTEGERS, RF_PEAK_RANDOM, RF_PEAK_ZEROS };

void rf_peak_make_operands(const struct rf_peak_kernel *kernel, enum rf_peak_data data,
                           uint64_t seed, struct rf_peak_operands *out);
