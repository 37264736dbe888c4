/* The peak kernels of cuda/, the work that each does, and how it is checked. */
#pragma once

#include "cuda/kernel_args.h"
#include "run/path.h"

/* How a source file issues its instruction. */
struct rf_peak_family {
    const char *image;
    unsigned threads; /* that share one instruction */
    unsigned chains;
    unsigned steps;
};

extern const struct rf_peak_family rf_fma, rf_mma, rf_wgmma;

struct rf_peak_kernel {
    const char *name; /* NULL ends the table */
    const struct rf_peak_family *family;
    enum rf_path path;
    enum rf_format operand;
    enum rf_format accumulator;
    unsigned m, n, k; /* of one instruction; a packed FMA is 2 x 1 x 1 */
    unsigned generations;
};

extern const struct rf_peak_kernel rf_peak_kernels[];

bool rf_peak_runs_on(const struct rf_peak_kernel *kernel, int sm_version);

/* Operations of one thread in one loop trip. */
double rf_peak_ops_per_trip(const struct rf_peak_kernel *kernel);

/* The elements that each thread accumulates. */
unsigned rf_peak_accumulators(const struct rf_peak_kernel *kernel);

/* The operands that a kernel is checked and timed with. */
enum rf_peak_data { RF_PEAK_SMALL_INTEGERS, RF_PEAK_RANDOM, RF_PEAK_ZEROS };

void rf_peak_make_operands(const struct rf_peak_kernel *kernel, enum rf_peak_data data,
                           uint64_t seed, struct rf_peak_operands *out);

/* Few enough that every accumulator, BF16's included, stays exact. */
enum { RF_PEAK_CHECK_TRIPS = 2 };

/* Compares every accumulator of every thread, so that a single faulty SM shows. `sink` comes from
 * that many trips over small integers, with 1 as the FMA kernels' multiplier. */
enum rf_status rf_peak_check(const struct rf_peak_kernel *kernel,
                             const struct rf_peak_operands *operands, const void *sink,
                             size_t blocks, struct rf_error *err);
