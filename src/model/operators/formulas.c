/* The operators that rafter knows, with the roles of their arguments in PyTorch's order. */
#include "model/operators/formula.h"

/* clang-format off */
/* The first row that names an operator is its own. */
static const struct rf_formula formulas[] = {
    {RF_GEMM_WORK, "mm bmm", rf_count_gemm, "a b dtype", NULL},
    {RF_GEMM_WORK, "mv dot vdot", rf_count_gemm, "a b", NULL},
    {RF_GEMM_WORK, "addmm baddbmm addbmm addmv _addmm_activation", rf_count_gemm, "addend a b beta", NULL},
    {RF_GEMM_WORK, "_int_mm", rf_count_gemm, "a b", "int32"},
    {RF_GEMM_WORK, "_scaled_mm", rf_count_gemm, "a b scale scale bias scale dtype", NULL},
    {RF_GEMM_WORK, "_scaled_mm_v2", rf_count_gemm, "a b 8:bias dtype", NULL},
    {RF_GEMM_WORK, "_grouped_mm", rf_count_gemm, "a b offsets bias dtype", NULL},
    {RF_GEMM_WORK, "_scaled_grouped_mm", rf_count_gemm, "a b scale scale offsets bias scale dtype", "bf16"},
    {RF_GEMM_WORK, "linear matmul einsum tensordot _weight_int4pack_mm _weight_int8pack_mm _cslt_sparse_mm", NULL, NULL, NULL},

    {RF_ATTENTION_WORK, "_scaled_dot_product_flash_attention", rf_count_attention, "query key value 4:causal_end", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_flash_attention_for_cpu", rf_count_attention, "query key value 4:causal bias", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention", rf_count_attention, "query key value bias 6:causal", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_flash_attention_backward", rf_count_attention, "gradient query key value 6:lengths lengths 11:causal_end", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_flash_attention_for_cpu_backward", rf_count_attention, "gradient query key value 7:causal bias", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_efficient_attention_backward", rf_count_attention, "gradient query key value bias 11:causal", NULL},
    {RF_ATTENTION_WORK, "_scaled_dot_product_cudnn_attention_backward", rf_count_attention, "gradient query key value 8:bias lengths lengths 14:causal", NULL},
    {RF_ATTENTION_WORK, "_flash_attention_forward", rf_count_attention, "query key value lengths lengths 8:causal_end 11:left right lengths", NULL},
    {RF_ATTENTION_WORK, "_flash_attention_backward", rf_count_attention, "gradient query key value 6:lengths lengths 11:causal_end 15:left right", NULL},
    {RF_ATTENTION_WORK, "_efficient_attention_forward", rf_count_attention, "query key value bias lengths lengths 9:mask_type 12:lengths left", NULL},
    {RF_ATTENTION_WORK, "_efficient_attention_backward", rf_count_attention, "gradient query key value bias 6:lengths lengths 14:mask_type 18:left", NULL},
    {RF_ATTENTION_WORK, "flash_attn::_flash_attn_forward", rf_count_attention, "query key value 5:causal_end left right", NULL},
    {RF_ATTENTION_WORK, "flash_attn::_flash_attn_backward", rf_count_attention, "gradient query key value 11:causal_end left right", NULL},
    {RF_ATTENTION_WORK, "flash_attn::_flash_attn_varlen_forward", rf_count_attention, "query key value lengths", NULL},
    {RF_ATTENTION_WORK, "flash_attn::_flash_attn_varlen_backward", rf_count_attention, "gradient query key value 9:lengths", NULL},
    {RF_ATTENTION_WORK, "flash_attn_3::fwd", rf_count_attention, "query key value 7:lengths lengths lengths lengths lengths 14:lengths lengths lengths 24:causal_end left right chunk", NULL},
    {RF_ATTENTION_WORK, "flash_attn_3::bwd", rf_count_attention, "gradient query key value 9:lengths lengths lengths lengths 16:causal_end left right", NULL},
    {RF_ATTENTION_WORK, "scaled_dot_product_attention _scaled_dot_product_* _cudnn_attention_* flash_attn*", NULL, NULL, NULL},

    {RF_CONV_WORK, "convolution _convolution", rf_count_convolution, "input weight bias stride padding dilation transposed extra groups", NULL},
    {RF_CONV_WORK, "cudnn_convolution", rf_count_convolution, "input weight padding stride dilation", NULL},
    {RF_CONV_WORK, "cudnn_convolution_relu", rf_count_convolution, "input weight bias stride padding dilation", NULL},
    {RF_CONV_WORK, "cudnn_convolution_add_relu", rf_count_convolution, "input weight addend 4:bias stride padding dilation", NULL},
    {RF_CONV_WORK, "convolution_backward", rf_count_convolution_backward, "gradient input weight 7:transposed 10:wanted", NULL},
    {RF_CONV_WORK, "cudnn_convolution_backward_input", rf_count_old_gradient, "1:gradient weight", NULL},
    {RF_CONV_WORK, "cudnn_convolution_backward_weight", rf_count_old_gradient, "1:gradient input", NULL},
    {RF_CONV_WORK, "conv1d conv2d conv3d conv_transpose* cudnn_convolution* _conv_depthwise* thnn_conv* slow_conv*", NULL, NULL, NULL},

    {RF_NORM_WORK, "native_layer_norm", rf_count_traffic, "both 2:read read", NULL},
    {RF_NORM_WORK, "native_layer_norm_backward", rf_count_traffic, "read both 3:read read both written wanted", NULL},
    {RF_NORM_WORK, "_fused_rms_norm", rf_count_traffic, "both 2:read", NULL},
    {RF_NORM_WORK, "_fused_rms_norm_backward", rf_count_traffic, "read both 3:read both wanted", NULL},
    {RF_NORM_WORK, "native_group_norm cudnn_batch_norm native_batch_norm _native_batch_norm_legit* _batch_norm_with_update batch_norm_elemt", rf_count_traffic, "both read read", NULL},
    {RF_NORM_WORK, "native_group_norm_backward", rf_count_traffic, "read both read read both 9:wanted", NULL},
    {RF_NORM_WORK, "cudnn_batch_norm_backward", rf_count_traffic, "both read both", NULL},
    {RF_NORM_WORK, "native_batch_norm_backward batch_norm_backward", rf_count_traffic, "read both both 9:wanted", NULL},
    {RF_NORM_WORK, "batch_norm_backward_elemt", rf_count_traffic, "read both", NULL},
    {RF_NORM_WORK, "batch_norm_backward_reduce", rf_count_traffic, "read read", NULL},
    {RF_NORM_WORK, "batch_norm_stats", rf_count_traffic, "read", NULL},
    {RF_NORM_WORK, "layer_norm rms_norm group_norm instance_norm batch_norm* _weight_norm*", NULL, NULL, NULL},

    {RF_LOSS_WORK, "_log_softmax", rf_count_traffic, "both 2:widened", NULL},
    {RF_LOSS_WORK, "_log_softmax_backward_data", rf_count_traffic, "read both", NULL},
    {RF_LOSS_WORK, "nll_loss_forward nll_loss2d_forward", rf_count_gather, "table index 3:total", NULL},
    {RF_LOSS_WORK, "nll_loss_backward nll_loss2d_backward", rf_count_traffic, "read written read", NULL},
    {RF_LOSS_WORK, "mse_loss smooth_l1_loss huber_loss binary_cross_entropy binary_cross_entropy_with_logits", rf_count_traffic, "read read", NULL},
    {RF_LOSS_WORK, "mse_loss_backward smooth_l1_loss_backward huber_loss_backward binary_cross_entropy_backward", rf_count_traffic, "read both read", NULL},
    {RF_LOSS_WORK, "cross_entropy_loss log_softmax nll_loss* _ctc_loss*", NULL, NULL, NULL},

    {RF_REDUCTION_WORK, "_softmax", rf_count_traffic, "both 2:widened", NULL},
    {RF_REDUCTION_WORK, "_softmax_backward_data", rf_count_traffic, "read both", NULL},
    {RF_REDUCTION_WORK, "cumsum cumprod", rf_count_traffic, "both", NULL},
    {RF_REDUCTION_WORK, "sum nansum mean prod", rf_count_reduction, "input axes 3:dtype", NULL},
    {RF_REDUCTION_WORK, "max min amax amin aminmax var std var_mean std_mean logsumexp", rf_count_reduction, "input axes", NULL},
    {RF_REDUCTION_WORK, "argmax argmin count_nonzero", rf_count_reduction, "input axes", "int64"},
    {RF_REDUCTION_WORK, "all any", rf_count_reduction, "input axes", "bool"},
    {RF_REDUCTION_WORK, "linalg_vector_norm norm", rf_count_reduction, "input 2:axes 4:dtype", NULL},
    {RF_REDUCTION_WORK, "max_pool2d_with_indices max_pool3d_with_indices", rf_count_pooling, "input window stride padding dilation ceil", NULL},
    {RF_REDUCTION_WORK, "avg_pool2d avg_pool3d", rf_count_pooling, "input window stride padding ceil", NULL},
    {RF_REDUCTION_WORK, "_adaptive_avg_pool2d _adaptive_avg_pool3d", rf_count_resizing, "input size", NULL},
    {RF_REDUCTION_WORK, "max_pool2d_with_indices_backward max_pool3d_with_indices_backward", rf_count_traffic, "read written 7:read", NULL},
    {RF_REDUCTION_WORK, "avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward", rf_count_traffic, "read written", NULL},

    {RF_EMBEDDING_WORK, "embedding", rf_count_gather, "table rows", NULL},
    {RF_EMBEDDING_WORK, "_embedding_bag _embedding_bag_forward_only", rf_count_gather, "table rows bags", NULL},
    {RF_EMBEDDING_WORK, "index_select", rf_count_gather, "table axis index", NULL},
    {RF_EMBEDDING_WORK, "embedding_dense_backward", rf_count_table_gradient, "gradient index height", NULL},
    {RF_EMBEDDING_WORK, "_embedding_bag_dense_backward", rf_count_table_gradient, "gradient index 5:height", NULL},

    {RF_COPY_WORK, "copy", rf_count_traffic, "written read", NULL},
    {RF_COPY_WORK, "cat _cat flip", rf_count_traffic, "both", NULL},
    {RF_COPY_WORK, "gather", rf_count_gather, "table 2:index", NULL},
    {RF_COPY_WORK, "index", rf_count_gather, "table index", NULL},
    {RF_COPY_WORK, "scatter", rf_count_scatter, "table 2:index values", NULL},
    {RF_COPY_WORK, "scatter_add scatter_reduce", rf_count_scatter, "table 2:index terms", NULL},
    {RF_COPY_WORK, "index_copy index_fill", rf_count_scatter, "table axis index values", NULL},
    {RF_COPY_WORK, "index_add", rf_count_scatter, "table axis index terms", NULL},
    {RF_COPY_WORK, "to _to_copy clone contiguous stack _foreach_copy", NULL, NULL, NULL},

    {RF_OPTIMIZER_WORK, "_fused_adam _fused_adamw", rf_count_traffic, "both read both both both", NULL},
    {RF_OPTIMIZER_WORK, "_fused_sgd _fused_adagrad", rf_count_traffic, "both read both", NULL},
    {RF_OPTIMIZER_WORK, "_foreach_norm _foreach_max _foreach_powsum", rf_count_traffic, "read", NULL},
    {RF_OPTIMIZER_WORK, "_foreach_zero", rf_count_traffic, "written", NULL},
    {RF_OPTIMIZER_WORK, "_foreach_* _amp_foreach_non_finite_check_and_unscale", rf_count_traffic, "both read read", NULL},

    {RF_ELEMENTWISE_WORK, "fill zero normal uniform bernoulli random exponential", rf_count_traffic, "written", NULL},
    {RF_ELEMENTWISE_WORK, "native_dropout _fused_dropout", rf_count_traffic, "both", "bool"},
    {RF_ELEMENTWISE_WORK, "abs neg sign sgn ceil floor round trunc frac nan_to_num bitwise_not relu gelu silu mish elu leaky_relu "
                          "hardtanh hardswish hardsigmoid softplus threshold", rf_count_elementwise, "x", NULL},
    {RF_ELEMENTWISE_WORK, "exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sin cos tan asin acos atan sinh cosh tanh "
                          "sigmoid logit erf erfc erfinv", rf_count_elementwise, "real", NULL},
    {RF_ELEMENTWISE_WORK, "add sub rsub mul pow remainder fmod floor_divide maximum minimum clamp_min clamp_max copysign "
                          "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift _prelu_kernel "
                          "threshold_backward gelu_backward silu_backward mish_backward sigmoid_backward tanh_backward "
                          "leaky_relu_backward hardtanh_backward hardswish_backward hardsigmoid_backward softplus_backward "
                          "native_dropout_backward _masked_scale", rf_count_elementwise, "x x", NULL},
    {RF_ELEMENTWISE_WORK, "div atan2 xlogy logaddexp", rf_count_elementwise, "real real", NULL},
    {RF_ELEMENTWISE_WORK, "where clamp lerp addcmul addcdiv masked_fill", rf_count_elementwise, "x x x", NULL},
    {RF_ELEMENTWISE_WORK, "elu_backward", rf_count_elementwise, "x 5:x", NULL},
    {RF_ELEMENTWISE_WORK, "eq ne lt le gt ge logical_and logical_or logical_xor", rf_count_elementwise, "x x", "bool"},
    {RF_ELEMENTWISE_WORK, "logical_not isnan isinf signbit", rf_count_elementwise, "x", "bool"},
    {RF_ELEMENTWISE_WORK, "upsample_nearest2d upsample_nearest3d upsample_bilinear2d upsample_bicubic2d upsample_trilinear3d", rf_count_resizing, "input size", NULL},
    {RF_ELEMENTWISE_WORK, "upsample_nearest2d_backward upsample_nearest3d_backward upsample_bilinear2d_backward "
                          "upsample_bicubic2d_backward upsample_trilinear3d_backward", rf_count_resizing, "input 2:size", NULL},

    /* Each has the kind of the kernel that it is named for. A template's work is not in its shapes. */
    {RF_OTHER_WORK, "triton_poi_* triton_red_* triton_per_* triton_spl_* triton_for_*", rf_count_inductor, "", NULL},
    {RF_OTHER_WORK, "triton_*", NULL, NULL, NULL},

    {RF_COMMUNICATION_WORK, "record_param_comms c10d::* nccl:* symm_mem::*", NULL, NULL, NULL},
};
/* clang-format on */

static bool is_among(const char *names, const char *name, size_t length)
{
    while (*names) {
        const size_t listed = strcspn(names, " *");
        const bool is_prefix = names[listed] == '*';
        if ((is_prefix ? listed <= length : listed == length) && memcmp(names, name, listed) == 0)
            return true;
        names += listed + strspn(names + listed, " *");
    }
    return false;
}

const struct rf_formula *rf_formula_of(const char *name)
{
    /* A user's own "add" or "norm" is not PyTorch's. */
    const bool is_aten = strncmp(name, "aten::", strlen("aten::")) == 0;
    if (!is_aten && !strchr(name, ':') && !rf_is_inductors(name) &&
        strcmp(name, "record_param_comms") != 0)
        return NULL;
    name += is_aten ? strlen("aten::") : 0;
    size_t length = strlen(name);
    length -= length > 0 && name[length - 1] == '_';
    RF_EACH (formula, formulas, RF_COUNT(formulas))
        if (is_among(formula->names, name, length))
            return formula;
    return NULL;
}
