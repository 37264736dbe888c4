#include "bench/peak/kernels.h"

const struct rf_peak_family rf_fma = {"fma", 1, RF_FMA_CHAINS, RF_FMA_STEPS};
const struct rf_peak_family rf_mma = {"mma", RF_WARP_THREADS, RF_MMA_CHAINS, RF_MMA_STEPS};
const struct rf_peak_family rf_wgmma = {"wgmma", RF_WARPGROUP_THREADS, RF_WGMMA_CHAINS,
                                        RF_WGMMA_STEPS};

enum generation {
    SM75 = 1,
    SM80 = 2, /* and 8.6 */
    SM89 = 4,
    SM90 = 8,
    SM120 = 16,
    PORTABLE = 32, /* GB100, and whatever comes later */
    FROM_80 = SM80 | SM89 | SM90 | SM120 | PORTABLE,
    ALL = SM75 | FROM_80,
};

#define FORMATS(operand, accumulator) RF_FORMAT_##operand, RF_FORMAT_##accumulator

/* clang-format off */
const struct rf_peak_kernel rf_peak_kernels[] = {
    {"fma_fp64",                &rf_fma,   RF_FP64_VECTOR,       FORMATS(F64, F64),   1,  1,   1,   ALL},
    {"fma_fp32",                &rf_fma,   RF_FP32_VECTOR,       FORMATS(F32, F32),   1,  1,   1,   ALL},
    {"fma_fp16",                &rf_fma,   RF_FP16_VECTOR,       FORMATS(F16, F16),   2,  1,   1,   ALL},
    {"fma_bf16",                &rf_fma,   RF_BF16_VECTOR,       FORMATS(BF16, BF16), 2,  1,   1,   FROM_80},
    {"wgmma_tf32",              &rf_wgmma, RF_TF32_TENSOR,       FORMATS(F32, F32),   64, 256, 8,   SM90},
    {"wgmma_fp16",              &rf_wgmma, RF_FP16_TENSOR,       FORMATS(F16, F32),   64, 256, 16,  SM90},
    {"wgmma_fp16_acc16",        &rf_wgmma, RF_FP16_ACC16,        FORMATS(F16, F16),   64, 256, 16,  SM90},
    {"wgmma_bf16",              &rf_wgmma, RF_BF16_TENSOR,       FORMATS(BF16, F32),  64, 256, 16,  SM90},
    {"wgmma_fp8",               &rf_wgmma, RF_FP8_TENSOR,        FORMATS(E4M3, F32),  64, 256, 32,  SM90},
    {"wgmma_fp8_acc16",         &rf_wgmma, RF_FP8_ACC16,         FORMATS(E4M3, F16),  64, 256, 32,  SM90},
    {"wgmma_int8",              &rf_wgmma, RF_INT8_TENSOR,       FORMATS(S8, S32),    64, 256, 32,  SM90},
    {"wgmma_tf32_sparse",       &rf_wgmma, RF_TF32_SPARSE,       FORMATS(F32, F32),   64, 256, 16,  SM90},
    {"wgmma_fp16_sparse",       &rf_wgmma, RF_FP16_SPARSE,       FORMATS(F16, F32),   64, 256, 32,  SM90},
    {"wgmma_fp16_acc16_sparse", &rf_wgmma, RF_FP16_ACC16_SPARSE, FORMATS(F16, F16),   64, 256, 32,  SM90},
    {"wgmma_bf16_sparse",       &rf_wgmma, RF_BF16_SPARSE,       FORMATS(BF16, F32),  64, 256, 32,  SM90},
    {"wgmma_fp8_sparse",        &rf_wgmma, RF_FP8_SPARSE,        FORMATS(E4M3, F32),  64, 256, 64,  SM90},
    {"wgmma_fp8_acc16_sparse",  &rf_wgmma, RF_FP8_ACC16_SPARSE,  FORMATS(E4M3, F16),  64, 256, 64,  SM90},
    {"wgmma_int8_sparse",       &rf_wgmma, RF_INT8_SPARSE,       FORMATS(S8, S32),    64, 256, 64,  SM90},
    {"mma_fp64",                &rf_mma,   RF_FP64_TENSOR,       FORMATS(F64, F64),   8,  8,   4,   FROM_80 & ~SM90},
    {"mma_fp64_k16",            &rf_mma,   RF_FP64_TENSOR,       FORMATS(F64, F64),   16, 8,   16,  SM90},
    {"mma_tf32",                &rf_mma,   RF_TF32_TENSOR,       FORMATS(F32, F32),   16, 8,   8,   FROM_80},
    {"mma_fp16",                &rf_mma,   RF_FP16_TENSOR,       FORMATS(F16, F32),   16, 8,   16,  FROM_80},
    {"mma_fp16_acc16",          &rf_mma,   RF_FP16_ACC16,        FORMATS(F16, F16),   16, 8,   16,  FROM_80},
    {"mma_bf16",                &rf_mma,   RF_BF16_TENSOR,       FORMATS(BF16, F32),  16, 8,   16,  FROM_80},
    {"mma_fp8",                 &rf_mma,   RF_FP8_TENSOR,        FORMATS(E4M3, F32),  16, 8,   32,  SM89 | SM120},
    {"mma_fp8_acc16",           &rf_mma,   RF_FP8_ACC16,         FORMATS(E4M3, F16),  16, 8,   32,  SM89 | SM120},
    {"mma_int8",                &rf_mma,   RF_INT8_TENSOR,       FORMATS(S8, S32),    16, 8,   32,  FROM_80},
    {"mma_int4",                &rf_mma,   RF_INT4_TENSOR,       FORMATS(S4, S32),    16, 8,   64,  SM80 | SM89},
    {"mma_tf32_sparse",         &rf_mma,   RF_TF32_SPARSE,       FORMATS(F32, F32),   16, 8,   16,  FROM_80},
    {"mma_fp16_sparse",         &rf_mma,   RF_FP16_SPARSE,       FORMATS(F16, F32),   16, 8,   32,  FROM_80},
    {"mma_fp16_acc16_sparse",   &rf_mma,   RF_FP16_ACC16_SPARSE, FORMATS(F16, F16),   16, 8,   32,  FROM_80},
    {"mma_bf16_sparse",         &rf_mma,   RF_BF16_SPARSE,       FORMATS(BF16, F32),  16, 8,   32,  FROM_80},
    {"mma_fp8_sparse",          &rf_mma,   RF_FP8_SPARSE,        FORMATS(E4M3, F32),  16, 8,   64,  SM89 | SM120},
    {"mma_int8_sparse",         &rf_mma,   RF_INT8_SPARSE,       FORMATS(S8, S32),    16, 8,   64,  FROM_80},
    {"mma_int4_sparse",         &rf_mma,   RF_INT4_SPARSE,       FORMATS(S4, S32),    16, 8,   128, SM80 | SM89},
    {"mma_fp16_k8",             &rf_mma,   RF_FP16_TENSOR,       FORMATS(F16, F32),   16, 8,   8,   SM75},
    {"mma_fp16_acc16_k8",       &rf_mma,   RF_FP16_ACC16,        FORMATS(F16, F16),   16, 8,   8,   SM75},
    {"mma_int8_k16",            &rf_mma,   RF_INT8_TENSOR,       FORMATS(S8, S32),    8,  8,   16,  SM75},
    {"mma_int4_k32",            &rf_mma,   RF_INT4_TENSOR,       FORMATS(S4, S32),    8,  8,   32,  SM75},
    {0},
};
/* clang-format on */

bool rf_peak_runs_on(const struct rf_peak_kernel *kernel, int sm_version)
{
    static const struct {
        int first, last;
        enum generation generation;
    } ranges[] = {{75, 75, SM75}, {80, 88, SM80},    {89, 89, SM89},
                  {90, 90, SM90}, {120, 129, SM120}, {91, 999, PORTABLE}};
    for (size_t i = 0; i < RF_COUNT(ranges); i++)
        if (sm_version >= ranges[i].first && sm_version <= ranges[i].last)
            return kernel->generations & ranges[i].generation;
    return false;
}

double rf_peak_ops_per_trip(const struct rf_peak_kernel *kernel)
{
    const struct rf_peak_family *family = kernel->family;
    return 2.0 * kernel->m * kernel->n * kernel->k * family->chains * family->steps /
           family->threads;
}

unsigned rf_peak_accumulators(const struct rf_peak_kernel *kernel)
{
    return kernel->family->chains * kernel->m * kernel->n / kernel->family->threads;
}
