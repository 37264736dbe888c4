#include "run/operator_inputs.h"
#include "run/work_kind.h"
#include "support/support.h"

SUITE(work_kind);

struct sorted {
    const char *kind;
    const char *name;
};

static void expect_kinds(const struct sorted *rows, size_t count)
{
    RF_EACH (row, rows, count) {
        const char *found = rf_work_kind_names[rf_kind_of_kernel(row->name)];
        cr_expect_str_eq(found, row->kind, "%s is %s, not %s", row->name, found, row->kind);
    }
}

Test(work_kind, libraries_kernels_are_told_by_name)
{
    static const struct sorted rows[] = {
        {"gemm", "ampere_sgemm_128x64_tn"},
        {"gemm", "nvjet_tst_192x192_64x4_2x1_v_bz_coopB_TNN"},
        {"gemm", "void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_32x6_tn_align1>(P)"},
        {"gemm", "std::enable_if<!(false), void>::type internal::gemvx::kernel<int, float>(P)"},
        {"gemm", "void cublasLt::splitKreduce_kernel<32, 16, int, float>(P)"},
        {"gemm", "void deep_gemm::fp8_wgrad_gemm_kernel<128u>(float*)"},
        {"gemm", "void marlin::Marlin<__half, 256>(int4 const*)"},
        {"gemm", "fused_moe_kernel"},
        {"conv", "sm80_xmma_fprop_implicit_gemm_tf32f32_tf32f32_f32_nhwckrsc_nhwc"},
        {"conv", "void implicit_convolve_sgemm<float, float, 128>(int)"},
        {"conv", "volta_fp16_s884cudnn_fp16_128x128_ldg8_relu_f2f_exp_small_nhwc_tn_v1"},
        {"conv", "void at::native::conv_depthwise2d_forward_kernel<3, float, int>(P)"},
        {"attention", "void pytorch_flash::flash_fwd_kernel<Traits<64, 128>, false>(P)"},
        {"attention", "void cutlass::device_kernel<flash::FlashAttnFwdSm90<cutlass::gemm::X> >(P)"},
        {"attention", "fmha_cutlassB_f16_aligned_64x64_k64_sm80(P)"},
        {"attention", "cudnn_generated_fort_native_sdpa_sm90_flash_bprop_wgmma_f16_knob_26"},
        {"attention", "void flashinfer::BatchPrefillWithPagedKVCacheKernel<Traits>(P)"},
        {"attention", "void vllm::paged_attention_v2_reduce_kernel<float, 128>(float*)"},
        {"norm", "void cudnn::bn_fw_tr_1C11_kernel_NCHW<float, float, 512>(P)"},
        {"norm", "void flashinfer::norm::FusedAddRMSNormKernel<8u, __half>(__half*)"},
        {"norm", "void transformer_engine::normalization::ln_fwd_tuned_kernel<Traits>(P)"},
        {"norm", "void cuApplyLayerNorm<float, float, float>(float*)"},
        {"elementwise", "void transformer_engine::cast_transpose_general_kernel<4, 4>(P)"},
        {"elementwise", "void vllm::rotary_embedding_kernel<c10::BFloat16, true>(long const*)"},
        {"reduction", "void (anonymous namespace)::softmax_warp_forward<float, 10>(float*)"},
        {"reduction", "void at::native::max_pool_forward_nchw<float, float>(int)"},
        {"embedding", "void at::native::<unnamed>::indexSelectLargeIndex<float, long>(P)"},
        {"loss", "void at::native::nll_loss_forward_reduce_cuda_kernel_2d<float>(float*)"},
        {"loss", "void at::native::cunn_SoftMaxForward<4, float, LogSoftMaxForwardEpilogue>(P)"},
        {"optimizer", "void multi_tensor_apply_kernel<Metadata<4>, AdamFunctor<float> >(int)"},
        {"layout", "void cudnn::ops::nchwToNhwcKernel<float, float>(P)"},
        {"copy", "void at::native::CatArrayBatchedCopy<float, unsigned int, 3>(float*)"},
        {"communication", "ncclDevKernel_ReduceScatter_Sum_f32_RING_LL(Storage<4096ul>)"},
        {"communication", "void vllm::cross_device_reduce_1stage<__half, 8>(P)"},
        {"other", "heat_kernel_2d(float *, float *, int)"},
        {"other", ""},
    };
    expect_kinds(rows, RF_COUNT(rows));
}

Test(work_kind, arguments_namespaces_and_parts_of_words_do_not_mislead)
{
    static const struct sorted rows[] = {
        {"elementwise", "void at::native::vectorized_elementwise_kernel<4, gemm_epilogue>(int)"},
        {"elementwise", "void at::native::elementwise_kernel<128, copysign_kernel_cuda(I&)>(int)"},
        {"copy", "void at::native::elementwise_kernel<128, direct_copy_kernel_cuda(I&)>(int)"},
        {"copy", "void at::native::multi_tensor_apply_kernel<Metadata<2>, Copy<long, long>>(T1)"},
        {"reduction", "void at::native::reduce_kernel<512, 1, ReduceOp<float, NormTwoOps> >(P)"},
        {"norm", "std::enable_if<(((8)>(0)))&&vllm::_typeConvert<c10::Half>::exists, void>::type "
                 "vllm::fused_add_rms_norm_kernel<c10::Half, 8>(c10::Half*)"},
        {"copy", "void vllm::reshape_and_cache_flash_kernel<__half>(__half const*)"},
        {"copy", "void fbgemm_gpu::permute_2D_lengths_kernel<int>(int)"},
        {"other", "void fbgemm_gpu::_offsets_range_cuda_kernel<long>(long)"},
        {"other", "void flashinfer::sampling::SamplingFromProbKernel<1024>(float*)"},
        {"other", "void step<nccl_like, cutlass::gemm::Shape>(attention_params)"},
        {"other", "convert_normals_lossless"},
    };
    expect_kinds(rows, RF_COUNT(rows));
}

Test(work_kind, mangled_names_are_sorted_as_plain_ones)
{
    static const struct sorted rows[] = {
        {"elementwise", "_ZN2at6native29vectorized_elementwise_kernelILi4E4gemmEEviT0_"},
        {"copy", "_ZN2at6native18elementwise_kernelILi128EZNS0_23direct_copy_kernel_cudaEvEEvi"},
        {"gemm", "_ZN7cutlass6KernelINS_4gemm6kernel4GemmIfEEEEvNT_6ParamsE"},
        {"conv", "_ZN7cutlass6KernelINS_4conv6kernel23ImplicitGemmConvolutionIfEEEEvNT_6ParamsE"},
        {"communication", "_Z31ncclDevKernel_AllGather_RING_LL11ncclDevComm"},
        {"other", "_ZN31_GLOBAL__N__1a2b3c_Attention_cu4stepEPf"},
        {"other", "_Z4step10gemm_shape"},
        {"other", "_ZN99999999999999999999999cut"},
    };
    expect_kinds(rows, RF_COUNT(rows));
}

Test(work_kind, inductor_names_list_operators_that_ran_elsewhere)
{
    static const struct sorted rows[] = {
        {"elementwise", "triton_poi_fused__scaled_mm__to_copy_clone_0"},
        {"elementwise", "triton_poi_fused_convolution_relu_3"},
        {"elementwise", "triton_poi_fused_mul_nll_loss_forward_threshold_backward_5"},
        {"elementwise", "triton_poi_fused_add_one_shot_all_reduce_2"},
        {"reduction", "triton_per_fused__flash_attn_backward_mul_sum_10"},
        {"reduction", "triton_red_fused_linalg_vector_norm_1"},
        {"loss", "triton_red_fused__log_softmax_mm_nll_loss_forward_7"},
        {"norm", "triton_per_fused_add_embedding_mm_native_layer_norm_4"},
        {"embedding", "triton_poi_fused_embedding_dense_backward_21"},
        {"optimizer", "triton_for_fused_0"},
        {"gemm", "triton_tem_fused_addmm_native_layer_norm_2"},
        {"attention", "triton_tem_fused_flex_attention_backward_1"},
        {"other", "triton_tem_fused_zeros_7"},
    };
    expect_kinds(rows, RF_COUNT(rows));
}

Test(work_kind, an_old_traces_scalars_are_not_tensors)
{
    cr_assert_str_eq(rf_element_type_of_tensor("int")->name, "int32");
    cr_assert_eq(rf_element_type_of_tensor("long int")->bytes, 8);
    cr_assert_str_eq(rf_element_type_of_tensor("struct c10::Half")->name, "fp16");
    cr_assert_eq(rf_element_type_of_collective("Double")->bytes, 8);
    cr_assert_null(rf_element_type_of_tensor("Int"));
    cr_assert_null(rf_element_type_of_tensor("Double"));
    cr_assert_null(rf_element_type_of_tensor(""));
}
