/* Every expected number is worked out separately from the shapes. */
#include "model/kernels.h"
#include "model/operators/operators.h"
#include "support/support.h"

SUITE(formulas);

#define NONE RF_UNKNOWN

struct worked {
    const char *name;
    const char *shapes;
    double ops;
    double bytes;
};

static bool are_same(double a, double b)
{
    return a == b || (!rf_is_known(a) && !rf_is_known(b));
}

static void expect_work(const struct worked *rows, size_t count, const char *kernel)
{
    RF_EACH (row, rows, count) {
        const struct rf_operator_work work = rf_operator_work(row->name, row->shapes, kernel);
        cr_expect(work.gap == RF_WORK_IS_KNOWN && are_same(work.ops, row->ops) &&
                      are_same(work.bytes, row->bytes),
                  "%s(%s): %.0f and %.0f bytes, not %.0f and %.0f; %s", row->name, row->shapes,
                  work.ops, work.bytes, row->ops, row->bytes, rf_work_gap_texts[work.gap]);
    }
}

Test(formulas, products_count_two_operations_a_term_and_each_operand_once)
{
    static const struct worked rows[] = {
        {"aten::mm", "bf16[3,5], bf16[5,7]", 210, 2 * (15 + 35 + 21)},
        {"aten::mm", "bf16[3,5], bf16[5,7], fp32[0]", 210, 2 * (15 + 35) + 4 * 21},
        {"aten::mm", "[3,5], [5,7]", 210, NONE},
        {"aten::mm", "complex64[3,5], complex64[5,7]", 840, 8 * (15 + 35 + 21)},
        {"aten::addmm", "fp32[7], fp32[3,5], fp32[5,7], 1, 1", 210, 4 * (7 + 15 + 35 + 21)},
        {"aten::addmm_", "fp32[3,7], fp32[3,5], fp32[5,7], 0, 1", 210, 4 * (15 + 35 + 21)},
        {"aten::bmm", "fp16[2,3,5], fp16[~2,5,7]", 420, 2 * (30 + 35 + 42)},
        {"aten::addbmm", "fp32[3,7], fp32[2,3,5], fp32[2,5,7], 1, 1", 420, 4 * (21 + 30 + 70 + 21)},
        {"aten::mv", "fp64[3,5], fp64[5]", 30, 8 * (15 + 5 + 3)},
        {"aten::dot", "fp32[5], fp32[5]", 10, 4 * 11},
        {"aten::_int_mm", "int8[3,5], int8[5,7]", 210, 15 + 35 + 4 * 21},
        {"aten::_scaled_mm", "e4m3[3,5], e5m2[5,7], fp32[3,1], fp32[1,7], _, _, 15, true", 210,
         15 + 35 + 4 * 10 + 2 * 21},
        {"aten::_scaled_mm", "fp4x2[3,5], fp4x2[5,7], e4m3[4], e4m3[4], _, _, 6, false", 420,
         15 + 35 + 8 + 4 * 21},
        {"aten::_grouped_mm", "bf16[2,3,5], bf16[2,5,7], _, _, _", 420, 2 * (30 + 70 + 42)},
    };
    expect_work(rows, RF_COUNT(rows), NULL);
    const struct rf_operator_work work =
        rf_operator_work("aten::baddbmm", "bf16[7], bf16[2,3,5], bf16[2,5,7], 1, 1", NULL);
    cr_assert(work.batch == 2 && work.m == 3 && work.n == 7 && work.k == 5);
}

Test(formulas, the_kernels_name_tells_the_unit_where_the_type_does_not)
{
    static const struct {
        const char *type, *kernel, *path;
    } rows[] = {
        {"fp32", "ampere_sgemm_128x64_tn", "fp32:vector"},
        {"fp32", "cutlass_80_simt_sgemm_128x128_8x4_nn_align1", "fp32:vector"},
        {"fp32", "gemv2N_kernel<float, cublasGemvTensorStridedBatched<float> >", "fp32:vector"},
        {"fp32", "cutlass_80_tensorop_s1688gemm_64x64_32x6_tn_align4", "tf32:tensor"},
        {"fp32", "sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n", "tf32:tensor"},
        {"fp32", "cutlass_80_tensorop_s1688bf16gemm_64x64_32x6_tn_align4", "bf16:tensor"},
        {"fp32", "fmha_cutlassF_f32_aligned_64x64_rf_sm80", "tf32:tensor"},
        {"fp32", "fmha_cutlassF_f32_aligned_64x64_rf_sm70", "fp32:vector"},
        {"bf16", "cutlass_75_tensorop_s1688gemm_bf16_64x64_nt_align1", "bf16:tensor"},
        {"fp16", "ampere_fp16_s16816gemm_fp16_128x128", "fp16:tensor"},
        {"fp16", "ampere_h16816gemm_128x128", "fp16:tensor:acc16"},
        {"fp64", "volta_dgemm_128x64_nn", "fp64:vector"},
        {"fp64", "cutlass_80_tensorop_d884gemm_64x32_16x4_nn_align1", "fp64:tensor"},
        {"e5m2", "nvjet_qrtst_128x128", "fp8:tensor"},
        {"int8", "anything", "int8:tensor"},
        {"", "ampere_bf16_s16816gemm_bf16_128x128", "bf16:tensor"},
        {"", "cutlass_75_tensorop_s1688gemm_f16_64x64_nt_align1", "fp16:tensor"},
        {"", "cutlass_80_tensorop_s1688gemm_64x64_32x6_tn_align4", "tf32:tensor"},
        {"", "ampere_sgemm_128x64_tn", "fp32:vector"},
        {"", "anything", "none"},
    };
    RF_EACH (row, rows, RF_COUNT(rows)) {
        const char *shapes = text_of("%s[3,5], %s[5,7]", row->type, row->type);
        cr_expect_eq(rf_operator_work("aten::mm", shapes, row->kernel).path,
                     rf_path_find(row->path), "%s", row->kernel);
    }
    cr_expect_eq(rf_operator_work("aten::_scaled_mm", "[3,5], [5,7]", "f8f8bf16").path, RF_NO_PATH);
}

#define SDPA "aten::_scaled_dot_product_"
#define SQUARE "bf16[2,4,10,8], bf16[2,4,10,8], bf16[2,4,10,8]"

Test(formulas, attention_counts_only_the_pairs_that_its_mask_leaves)
{
    /* A pair takes 2 * (8 + 8) operations forward, and 2 * (3 * 8 + 2 * 8) backward. */
    static const struct worked rows[] = {
        {SDPA "flash_attention", SQUARE ", _, false", 8 * 100 * 32, 4 * 1280},
        {SDPA "flash_attention", SQUARE ", _, true", 8 * 50 * 32, 4 * 1280},
        {SDPA "cudnn_attention", SQUARE ", bf16[2,~4,10,10], true, _, false", 8 * 100 * 32,
         4 * 1280 + 400},
        {SDPA "flash_attention_backward",
         "bf16[2,4,10,8], " SQUARE ", bf16[2,4,10,8], fp32[2,4,10], _, _, 10, 10, _, true",
         8 * 50 * 80, 8 * 1280},
        /* Four heads share each key. */
        {SDPA "flash_attention", "bf16[1,4,10,8], bf16[1,1,10,8], bf16[1,1,10,8], _, false",
         4 * 100 * 32, 2 * 640 + 2 * 160},
        /* Four queries meet the first four keys, or the last four and all six before them. */
        {SDPA "efficient_attention",
         "fp16[1,1,4,8], fp16[1,1,10,8], fp16[1,1,10,8], _, true, _, true", 8 * 32, 4 * 64},
        {"flash_attn::_flash_attn_forward",
         "fp16[1,4,1,8], fp16[1,10,1,8], fp16[1,10,1,8], _, _, true, -1, -1", (8 + 24) * 32,
         2 * 64 + 2 * 160},
        {"aten::_efficient_attention_forward",
         "fp16[1,4,1,8], fp16[1,10,1,8], fp16[1,10,1,8], _, _, _, _, _, _, 2", (8 + 24) * 32,
         2 * 64 + 2 * 160},
        /* A window of 4 takes a triangle of side 6 from the causal half. */
        {"aten::_flash_attention_forward",
         "fp16[1,10,3,8], fp16[1,10,3,8], fp16[1,10,3,8], _, _, 10, 10, _, true, false, _, 4, 0",
         3 * (50 - 18) * 32, 4 * 480},
    };
    expect_work(rows, RF_COUNT(rows), NULL);
}

Test(formulas, they_agree_with_the_model_command_on_what_both_cover)
{
    const struct rf_cost attention = rf_problem_cost(
        &(struct rf_kernel_sizes){&rf_attention_kind, {2, 8, 64, 32, 2, 96}, .is_causal = true},
        16);
    const struct rf_cost convolution = rf_problem_cost(
        &(struct rf_kernel_sizes){&rf_conv_kind, .sizes = {2, 6, 9, 14, 10, 1, 2, 0, 3}}, 32);
    const struct worked rows[] = {
        {SDPA "flash_attention", "bf16[2,8,64,32], bf16[2,2,96,32], bf16[2,2,96,32], _, true",
         attention.ops, attention.bytes},
        {"aten::convolution", "fp32[2,6,14,10], fp32[9,2,1,1], _, {2}, {0}, {1}, false, {0}, 3",
         convolution.ops, convolution.bytes},
    };
    expect_work(rows, RF_COUNT(rows), NULL);
}

#define BACKWARD "fp32[2,4,3], fp32[2,6,7], fp32[4,6,3], {0}, {2}, {0}, {1}, false, {0}, 1, "

Test(formulas, a_convolution_meets_each_weight_at_each_point)
{
    static const struct worked rows[] = {
        {"aten::convolution", "fp32[2,6,7], fp32[4,6,3], fp32[4], {2}, {0}, {1}, false, {0}, 1",
         2 * 2 * 3 * 72, 4 * (84 + 72 + 4 + 24)},
        {"aten::cudnn_convolution", "fp32[2,6,7], fp32[4,6,3], {0}, {2}, {1}, 1", 2 * 2 * 3 * 72,
         4 * (84 + 72 + 24)},
        {"aten::convolution", "fp32[2,4,3], fp32[4,3,3], _, {2}, {0}, {1}, true, {1}, 2",
         2 * 2 * 3 * 36, 4 * (24 + 36 + 2 * 6 * 8)},
        {"aten::convolution_backward", BACKWARD "{true,true,true}", 2 * 864,
         4 * (24 + 2 * (84 + 72))},
        {"aten::convolution_backward", BACKWARD "{false,true,false}", 864, 4 * (24 + 84 + 72)},
        {"aten::cudnn_convolution_backward_input", "_, fp32[2,4,3], fp32[4,6,3], _, _", 864, NONE},
    };
    expect_work(rows, RF_COUNT(rows), NULL);
}

Test(formulas, other_operators_have_bytes_and_no_operations)
{
    static const struct worked rows[] = {
        {"aten::add", "bf16[4,1], fp32[6], 1", NONE, 8 + 24 + 96},
        {"aten::mul_", "bf16[4,6], fp64[]", NONE, 48 + 8 + 48},
        {"aten::mul", "int64[6], fp64[]", NONE, 48 + 8 + 24},
        {"aten::sin", "int64[6]", NONE, 48 + 24},
        {"aten::ge", "fp32[6], 0", NONE, 24 + 6},
        {"aten::clamp_min", "fp32[6], 0, fp32[6]", NONE, 24 + 24},
        {"aten::max", "fp32[4,1], fp32[6]", NONE, 16 + 24 + 96},
        {"aten::copy_", "bf16[4,6], fp32[~4,6], false", NONE, 48 + 24},
        {"aten::fill_", "fp32[6], _", NONE, 24},
        {"aten::sum", "bf16[4,5,6], {0,-1}, false, 6", NONE, 240 + 20},
        {"aten::mean", "fp32[4,5], _, _, _", NONE, 80 + 4},
        {"aten::_softmax", "fp16[4,6], -1, true", NONE, 48 + 96},
        {"aten::native_layer_norm", "bf16[4,6], {6}, bf16[6], _, _", NONE, 96 + 12},
        {"aten::native_layer_norm_backward",
         "fp32[4,6], fp32[4,6], {6}, fp32[4,1], fp32[4,1], fp32[6], fp32[6], {true,true,true}",
         NONE, 4 * (3 * 24 + 8 + 3 * 6)},
        {"aten::nll_loss_forward", "fp32[4,100], int64[4], _, 1, -100", NONE, 32 + 16 + 4},
        {"aten::nll_loss_backward", "fp32[], fp32[4,100], int64[4], _, 1, -100", NONE,
         4 + 1600 + 32},
        {"aten::embedding", "bf16[1000,8], int64[2,3], -1, false, false", NONE, 48 + 2 * 96},
        {"aten::_embedding_bag", "fp32[1000,8], int64[6], int64[2], false", NONE, 48 + 192 + 64},
        {"aten::gather", "fp32[1000,8], 0, int64[2,8], false", NONE, 128 + 2 * 64},
        {"aten::index_add_", "fp32[1000,8], 0, int32[3], fp32[3,8], 1", NONE, 12 + 3 * 96},
        {"aten::scatter", "fp32[10,8], 0, int64[2,8], 1", NONE, 128 + 2 * 320},
        {"aten::max_pool2d_with_indices", "fp32[1,2,4,4], {2,2}, {}, {0,0}, {1,1}, false", NONE,
         128 + 8 * (4 + 8)},
        {"triton_red_fused_sum_0", "bf16[64,8], fp32[64], 64, 8", NONE, 1024 + 256},
        {"triton_poi_fused_embedding_1", "int64[4], bf16[1000,8], bf16[4,8], 32", NONE,
         32 + 2 * 64},
    };
    expect_work(rows, RF_COUNT(rows), NULL);
}

Test(formulas, a_list_takes_its_type_from_the_kernel)
{
    static const struct worked of_bf16[] = {
        {"aten::_foreach_add_", "([4],[2,3]), ([4],[2,3]), 1", NONE, 3 * 20},
        {"aten::_foreach_sqrt", "([4],[2,3])", NONE, 2 * 20},
        {"aten::_foreach_norm", "([4],[2,3]), 2, _", NONE, 20},
        {"aten::_fused_adamw_", "([4],[6]), ([4],[6]), ([4],[6]), ([4],[6]), (), ([],[]), _", NONE,
         7 * 20},
    };
    expect_work(
        of_bf16, RF_COUNT(of_bf16),
        "void multi_tensor_apply_kernel<Metadata<2>, SomeFunctor<c10::BFloat16, 2>, float>");
    const struct worked joined = {"aten::cat", "([2,3],[4,3]), 0", NONE, 2 * 18 * 8};
    expect_work(&joined, 1, "CatArrayBatchedCopy<at::native::OpaqueType<8u>, unsigned int, 2>");
    expect_work(&joined, 1, "CatArrayBatchedCopy_vectorized<OpaqueType<(unsigned int)8>, int>");
    expect_work(&joined, 1, "CatArrayBatchedCopy<double, unsigned int, 2>");
}

Test(formulas, bytes_that_may_not_all_move_are_marked)
{
    cr_assert(rf_operator_work("aten::embedding", "fp32[9,8], int64[4]", NULL).may_move_less);
    cr_assert(rf_operator_work("triton_poi_fused_0", "fp32[99], fp32[8], 8", NULL).may_move_less);
    cr_assert_not(
        rf_operator_work("triton_poi_fused_0", "fp32[8], fp32[8], 8", NULL).may_move_less);
    cr_assert_not(rf_operator_work("aten::relu", "fp32[8]", NULL).may_move_less);
}

Test(formulas, unknown_work_has_a_reason_and_no_number)
{
    static const struct {
        enum rf_work_gap gap;
        const char *name, *shapes, *kernel;
    } rows[] = {
        {RF_NO_FORMULA, "aten::linear", "fp32[3,5], fp32[7,5], _", NULL},
        {RF_NO_FORMULA, "mine::mm", "fp32[3,5], fp32[5,7]", NULL},
        {RF_NO_FORMULA, "mm", "fp32[3,5], fp32[5,7]", NULL},
        {RF_NO_FORMULA, "triton_tem_fused_mm_0", "fp32[3,5], fp32[5,7], fp32[3,7]", NULL},
        {RF_NO_SHAPES, "aten::mm", NULL, NULL},
        {RF_NO_SHAPES, "aten::relu", "", NULL},
        {RF_ARGUMENTS_MISSING, "aten::convolution", "fp32[2,6,7], fp32[4,6,3], _, _, _, _, _",
         NULL},
        {RF_ARGUMENTS_MISSING, "aten::convolution_backward", BACKWARD "_", NULL},
        {RF_ARGUMENTS_MISSING, SDPA "flash_attention", SQUARE ", _, _", NULL},
        {RF_ARGUMENTS_MISSING, "aten::avg_pool2d", "fp32[1,2,4,4], _, _, _, _", NULL},
        {RF_ARGUMENTS_MISSING, "aten::cat", "(), 0", "CatArrayBatchedCopy<float, int>"},
        {RF_ARGUMENTS_MISSING, "aten::cat", "([2],[4]), 0", "elementwise_kernel"},
        {RF_ARGUMENTS_MISSING, "aten::index", "fp32[9,8], _", NULL},
        {RF_ARGUMENTS_MISSING, "aten::relu", "[8]", NULL},
        {RF_DEPENDS_ON_VALUES, "aten::_grouped_mm", "bf16[6,5], bf16[2,5,7], int32[2], _", NULL},
        {RF_DEPENDS_ON_VALUES, "aten::add_", "fp32[9,8], fp32[9,8]", "sparseElementwiseKernel"},
        {RF_DEPENDS_ON_VALUES, "aten::mm", "fp32[3,5], fp32[5,7]", "cusparse::csrmm_alg2_kernel"},
        {RF_DEPENDS_ON_VALUES, "flash_attn_3::fwd", "bf16[9,2,8], bf16[9,2,8], bf16[9,2,8]", NULL},
        {RF_DEPENDS_ON_VALUES, "aten::_efficient_attention_forward",
         SQUARE ", _, int32[3], int32[3], 4, 4, _, 0", NULL},
        {RF_SHAPES_DO_NOT_FIT, "aten::mm", "fp32[3,5], fp32[6,7]", NULL},
        {RF_SHAPES_DO_NOT_FIT, "aten::mm", "fp32[3,5], fp32[5,7", NULL},
        {RF_SHAPES_DO_NOT_FIT, "aten::mm", "fp32[3,5], fp32[5,99999999999999999999]", NULL},
        {RF_SHAPES_DO_NOT_FIT, "aten::add", "fp32[3], fp32[4], 1", NULL},
        {RF_SHAPES_DO_NOT_FIT, "aten::convolution",
         "fp32[2,6,7], fp32[4,6,3], _, {0}, {0}, {1}, false, {0}, 1", NULL},
    };
    RF_EACH (row, rows, RF_COUNT(rows)) {
        const struct rf_operator_work work = rf_operator_work(row->name, row->shapes, row->kernel);
        cr_expect(work.gap == row->gap && !rf_is_known(work.ops) && !rf_is_known(work.bytes),
                  "%s(%s): %s", row->name, row->shapes, rf_work_gap_texts[work.gap]);
    }
}

Test(formulas, a_wrapper_has_a_kind_and_no_formula)
{
    static const struct {
        const char *name;
        struct rf_operator_class wanted;
    } rows[] = {
        {"aten::linear", {RF_GEMM_WORK, false}},
        {"aten::conv2d", {RF_CONV_WORK, false}},
        {"aten::cudnn_convolution_backward", {RF_CONV_WORK, false}},
        {"aten::scaled_dot_product_attention", {RF_ATTENTION_WORK, false}},
        {"aten::relu_", {RF_ELEMENTWISE_WORK, true}},
        {"aten::_foreach_lerp_", {RF_OPTIMIZER_WORK, true}},
        {"triton_red_fused_native_layer_norm_0", {RF_NORM_WORK, true}},
        {"record_param_comms", {RF_COMMUNICATION_WORK, false}},
        {"vllm::moe_forward", {RF_OTHER_WORK, false}},
    };
    RF_EACH (row, rows, RF_COUNT(rows)) {
        const struct rf_operator_class found = rf_operator_class_of(row->name);
        cr_expect(found.kind == row->wanted.kind && found.has_formula == row->wanted.has_formula,
                  "%s", row->name);
    }
}

Test(formulas, short_shapes_show_the_tensors_that_matter)
{
    static const char *const rows[][3] = {
        {"aten::addmm", "bf16[7], bf16[3,5], bf16[5,7], 1, 1, bf16[3,7]", "[3,5] [5,7]"},
        {"aten::mul", "fp32[4,~6], fp64[]", "[4,6]"},
        {"aten::cat", "([2,3],[4,3],[1,3]), 0", "([2,3] +2)"},
        {"mine::step", "fp32[1], 3, fp32[2], fp32[3], fp32[4]", "[1] [2] [3] ..."},
        {"aten::mm", NULL, ""},
    };
    for (size_t i = 0; i < RF_COUNT(rows); i++) {
        const struct rf_phrase found = rf_short_shapes(rows[i][0], rows[i][1]);
        cr_expect_str_eq(found.text, rows[i][2]);
    }
}
