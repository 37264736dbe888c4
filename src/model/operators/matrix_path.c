/* Which unit multiplied an operator's matrices. Where their type leaves it open, the kernel's name
 * tells. */
#include "model/operators/formula.h"

/* The first that fits decides, and an empty mark fits any kernel. */
static const struct {
    const char *precision;
    const char *mark;
    enum rf_path path;
} paths[] = {
    {"fp32", "tf32", RF_TF32_TENSOR},
    {"fp32", "tfloat32", RF_TF32_TENSOR},
    {"fp32", "bf16gemm", RF_BF16_TENSOR}, /* these three round their fp32 operands further */
    {"fp32", "f16gemm", RF_FP16_TENSOR},
    {"fp32", "s884", RF_FP16_TENSOR},
    {"fp32", "tensorop", RF_TF32_TENSOR},
    {"fp32", "s1688", RF_TF32_TENSOR},
    {"fp32", "nvjet", RF_TF32_TENSOR},
    {"fp32", "", RF_FP32_VECTOR},
    {"fp64", "tensorop", RF_FP64_TENSOR},
    {"fp64", "_tensor", RF_FP64_TENSOR},
    {"fp64", "884gemm", RF_FP64_TENSOR},
    {"fp64", "nvjet", RF_FP64_TENSOR},
    {"fp64", "", RF_FP64_VECTOR},
    {"fp16", "h884", RF_FP16_ACC16},
    {"fp16", "h1688", RF_FP16_ACC16},
    {"fp16", "h16816", RF_FP16_ACC16},
    {"fp16", "f16f16_f16f16_f16", RF_FP16_ACC16},
    {"fp16", "", RF_FP16_TENSOR},
    {"bf16", "", RF_BF16_TENSOR},
    {"fp8", "", RF_FP8_TENSOR},
    {"int8", "", RF_INT8_TENSOR},
    {"fp4", "", RF_FP4_TENSOR},

    /* Nsight Systems records sizes without types. */
    {"", "tf32", RF_TF32_TENSOR},
    {"", "bf16", RF_BF16_TENSOR},
    {"", "bfloat16", RF_BF16_TENSOR},
    {"", "_tst_", RF_BF16_TENSOR}, /* nvjet's letters for its input, sum and result */
    {"", "_hsh_", RF_FP16_TENSOR},
    {"", "fp16_s", RF_FP16_TENSOR},
    {"", "gemm_f16", RF_FP16_TENSOR},
    {"", "half_t", RF_FP16_TENSOR},
    {"", "tensorop_s1688gemm", RF_TF32_TENSOR},
    {"", "_sgemm", RF_FP32_VECTOR},
};

/* From Ampere on, memory-efficient attention makes each fp32 product of three TF32 ones, and so can
 * outrun the vector unit. */
static bool is_fp32_attention_on_tensor_cores(const char *kernel)
{
    return strstr(kernel, "fmha_cutlass") && strstr(kernel, "_f32_") && strstr(kernel, "_sm80");
}

enum rf_path rf_matrix_path(const struct rf_element_type *type, const char *kernel)
{
    const char *precision = type ? type->precision : "";
    if (!precision)
        return RF_NO_PATH;
    if (is_fp32_attention_on_tensor_cores(kernel))
        return RF_TF32_TENSOR;
    RF_EACH (row, paths, RF_COUNT(paths))
        if (strcmp(row->precision, precision) == 0 && strstr(kernel, row->mark))
            return row->path;
    return RF_NO_PATH;
}
