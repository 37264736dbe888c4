/* Measures: the tensor cores' rate through mma.sync, dense and 2:4 sparse.
 * Work:     trips * RF_MMA_CHAINS * RF_MMA_STEPS instructions of 2MNK operations per warp.
 *           Sparse shapes count their full K, as datasheets and the hardware counters do.
 * Method:   a 2 x 4 tile of accumulators in registers, as in a GEMM's inner loop. Each takes two
 *           different Bs before its A changes sign, so that its sum is seldom zero.
 * Check:    the host multiplies the same small integers, which vary by position. */
#include "mma_ptx.cuh"

template <typename Mma> __device__ inline void run_tile(const rf_peak_args &args)
{
    constexpr int columns = RF_MMA_CHAINS / RF_MMA_ROWS;
    const rf_peak_operands &operands = operands_of(args);
    const uint32_t metadata = operands.metadata[threadIdx.x];
    typename Mma::A a[2][RF_MMA_ROWS];
    typename Mma::B b[columns];
    typename Mma::C c[RF_MMA_CHAINS] = {};
    load_fragments(a[0], operands.a[0]);
    load_fragments(a[1], operands.a[1]);
    load_fragments(b, operands.b);

    const rf_clock_sums start = clock_start();
#pragma unroll 1
    for (uint32_t trip = 0; trip < args.trips; trip++) {
#pragma unroll
        for (int step = 0; step < RF_MMA_STEPS; step++) {
#pragma unroll
            for (int chain = 0; chain < RF_MMA_CHAINS; chain++)
                Mma::step(c[chain], a[step / 2 % 2][chain / columns],
                          b[(chain + step % 2) % columns], metadata);
        }
    }
    clock_stop(start, args.clock);

    constexpr int words = sizeof c[0].word / sizeof c[0].word[0];
#pragma unroll
    for (int i = 0; i < RF_MMA_CHAINS * words; i++)
        store_result(args.sink, i, c[i / words].word[i % words]);
}

#define MMA_KERNEL(name, DEFINE, shape, types) \
    DEFINE(name##_instruction, shape, types);  \
    RF_PEAK_KERNEL(name)                       \
    {                                          \
        run_tile<name##_instruction>(args);    \
    }

#if __CUDA_ARCH__ == 750
MMA_KERNEL(mma_fp16_k8, DEFINE_MMA_214, "m16n8k8", "f32.f16.f16.f32")
MMA_KERNEL(mma_fp16_acc16_k8, DEFINE_MMA_212, "m16n8k8", "f16.f16.f16.f16")
MMA_KERNEL(mma_int8_k16, DEFINE_MMA_112, "m8n8k16", "s32.s8.s8.s32")
MMA_KERNEL(mma_int4_k32, DEFINE_MMA_112, "m8n8k32", "s32.s4.s4.s32")
#else
MMA_KERNEL(mma_fp64, DEFINE_DOUBLE_MMA_112, "m8n8k4", "f64.f64.f64.f64")
MMA_KERNEL(mma_tf32, DEFINE_MMA_424, "m16n8k8", "f32.tf32.tf32.f32")
MMA_KERNEL(mma_fp16, DEFINE_MMA_424, "m16n8k16", "f32.f16.f16.f32")
MMA_KERNEL(mma_fp16_acc16, DEFINE_MMA_422, "m16n8k16", "f16.f16.f16.f16")
MMA_KERNEL(mma_bf16, DEFINE_MMA_424, "m16n8k16", "f32.bf16.bf16.f32")
MMA_KERNEL(mma_int8, DEFINE_MMA_424, "m16n8k32", "s32.s8.s8.s32")
MMA_KERNEL(mma_tf32_sparse, DEFINE_SPARSE_MMA_444, "m16n8k16", "f32.tf32.tf32.f32")
MMA_KERNEL(mma_fp16_sparse, DEFINE_SPARSE_MMA_444, "m16n8k32", "f32.f16.f16.f32")
MMA_KERNEL(mma_fp16_acc16_sparse, DEFINE_SPARSE_MMA_442, "m16n8k32", "f16.f16.f16.f16")
MMA_KERNEL(mma_bf16_sparse, DEFINE_SPARSE_MMA_444, "m16n8k32", "f32.bf16.bf16.f32")
MMA_KERNEL(mma_int8_sparse, DEFINE_SPARSE_MMA_444, "m16n8k64", "s32.s8.s8.s32")
#endif

/* Later chips emulate INT4 with INT8 instructions. */
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 890
MMA_KERNEL(mma_int4, DEFINE_MMA_424, "m16n8k64", "s32.s4.s4.s32")
MMA_KERNEL(mma_int4_sparse, DEFINE_SPARSE_MMA_444, "m16n8k128", "s32.s4.s4.s32")
#endif

/* Hopper and GB100 emulate FP8 mma.sync with FP16 instructions. */
#if __CUDA_ARCH__ == 890 || __CUDA_ARCH__ == 1200
MMA_KERNEL(mma_fp8, DEFINE_MMA_424, "m16n8k32", "f32.e4m3.e4m3.f32")
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208 /* PTX 8.7 */
MMA_KERNEL(mma_fp8_acc16, DEFINE_MMA_422, "m16n8k32", "f16.e4m3.e4m3.f16")
#endif
MMA_KERNEL(mma_fp8_sparse, DEFINE_SPARSE_MMA_444, "m16n8k64", "f32.e4m3.e4m3.f32")
#endif

/* Hopper needs this larger shape for its full FP64 rate. */
#if __CUDA_ARCH__ == 900
MMA_KERNEL(mma_fp64_k16, DEFINE_DOUBLE_MMA_844, "m16n8k16", "f64.f64.f64.f64")
#endif
