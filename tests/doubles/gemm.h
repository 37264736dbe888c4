/* A GEMM, as the files of cuBLASLt's double share it. */
#ifndef SIM_GEMM_H
#define SIM_GEMM_H

#include <library_types.h>

#include "sim.h"

static const char *const type_names[] = {
    [CUDA_R_64F] = "fp64",  [CUDA_R_32F] = "fp32",    [CUDA_R_16F] = "fp16",
    [CUDA_R_16BF] = "bf16", [CUDA_R_8F_E4M3] = "fp8", [CUDA_R_8F_E5M2] = "e5m2",
    [CUDA_R_8I] = "int8",   [CUDA_R_32I] = "int32",
};

struct combination {
    uint32_t compute, scale, a, b, d;
    int least_sm;
    const char *runs_as;
};

struct matrix {
    uint32_t type;
    uint64_t rows, columns, leading;
};

struct problem {
    const struct combination *combination;
    const char *runs_as;
    struct matrix a, b, d;
    char layout[3]; /* whether A and B are transposed, as in "TN" */
    uint64_t k;
    bool accumulates_fast;
};

enum { LAUNCH, ERROR, HAS_ONE_BAD_TILE }; /* in a write's values */

/* Of a write that owns its problem. */
uint32_t sim_gemm_word(const struct sim_write *write, uint64_t index);

#endif
