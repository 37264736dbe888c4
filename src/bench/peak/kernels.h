/* The peak kernels of cuda/, and the work that each does. */
#pragma once

#include "cuda/operands.h"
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
