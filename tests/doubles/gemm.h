/* A GEMM, as the files of cuBLASLt's double share it. */
#ifndef SIM_GEMM_H
#define SIM_GEMM_H

#include <cublasLt.h>

#include "sim.h"

static const char *const type_names[] = {
    [CUDA_R_64F] = "fp64",  [CUDA_R_32F] = "fp32",    [CUDA_R_16F] = "fp16",
    [CUDA_R_16BF] = "bf16", [CUDA_R_8F_E4M3] = "fp8", [CUDA_R_8F_E5M2] = "e5m2",
    [CUDA_R_8I] = "int8",   [CUDA_R_32I] = "int32",
};

struct matrix {
    uint32_t type;
    uint64_t rows, columns, leading;
};

/* What the real library says that a descriptor holds. */
struct attributes {
    struct matrix matrix;
    uint32_t turn_a, turn_b, compute, scale;
    int8_t is_fast;
    uint32_t reductions;
    uint64_t workspace_bytes;
};

struct matrix sim_matrix(cublasLtMatrixLayout_t layout);
const struct attributes *sim_operation(cublasLtMatmulDesc_t operation);
const struct attributes *sim_preference(cublasLtMatmulPreference_t preference);

struct combination {
    uint32_t compute, scale, a, b, d;
    int least_sm;
    const char *runs_as;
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
