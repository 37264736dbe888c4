/* Measures: Hopper's tensor rate through wgmma, dense and 2:4 sparse.
 * Work:     trips * RF_WGMMA_STEPS instructions of 2MNK operations per warpgroup.
 * Method:   two warpgroups per SM walk one B tile in shared memory. A is in registers, because
 *           sparse B alone takes all of shared memory's bandwidth.
 * Check:    as for mma.sync. */
#include "wgmma_ptx.cuh"

template <int words> __device__ inline void pin_registers(uint32_t (&registers)[words])
{
#pragma unroll
    for (int i = 0; i < words; i++)
        pin_register(registers[i]);
}

template <typename Wgmma> __device__ inline void run_warpgroups(const rf_peak_args &args)
{
    constexpr int tile_vectors = RF_PEAK_OPERAND_BYTES / RF_VECTOR_BYTES;
    constexpr int k_slices = RF_WGMMA_ROW_BYTES / Wgmma::b_row_bytes;
    const rf_peak_operands &operands = operands_of(args);
    __shared__ __align__(1024) uint4 tile[tile_vectors];
#pragma unroll
    for (int i = 0; i < tile_vectors; i += RF_BLOCK_THREADS)
        tile[i + threadIdx.x] = ((const uint4 *)operands.b)[i + threadIdx.x];
    fence_async_proxy();
    __syncthreads();

    uint32_t metadata = operands.metadata[threadIdx.x];
    Fragment<uint32_t, 4> a[2][k_slices];
    uint32_t c[Wgmma::accumulator_words] = {};
    load_fragments(a[0], operands.a[0]);
    load_fragments(a[1], operands.a[1]);
#pragma unroll
    for (int i = 0; i < 2 * k_slices; i++)
        pin_registers(a[i / k_slices][i % k_slices].word);
    pin_register(metadata);
    pin_registers(c);

    const rf_clock_sums start = clock_start();
    uint32_t trip = 0;
#pragma unroll 1
    do {
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < RF_WGMMA_STEPS; i++)
            Wgmma::step(c, a[i / k_slices % 2][i % k_slices],
                        tile_descriptor(tile, i % k_slices * Wgmma::b_row_bytes), metadata);
        wgmma_commit();
        wgmma_wait<1>(); /* one group stays in flight, so the pipe never drains */
    } while (++trip < args.trips);
    wgmma_wait<0>();
    pin_registers(c);
    clock_stop(start, args.clock);

#pragma unroll
    for (int i = 0; i < Wgmma::accumulator_words; i++)
        store_result(args.sink, i, c[i]);
}

#define WGMMA_KERNEL(name, DEFINE, words, form, tail) \
    DEFINE(name##_instruction, words, form, tail);    \
    RF_PEAK_KERNEL(name)                              \
    {                                                 \
        run_warpgroups<name##_instruction>(args);     \
    }

/* clang-format off */
WGMMA_KERNEL(wgmma_tf32,       DEFINE_DENSE_WGMMA, 128, "m64n256k8.f32.tf32.tf32",  TAIL_SCALES)
WGMMA_KERNEL(wgmma_fp16,       DEFINE_DENSE_WGMMA, 128, "m64n256k16.f32.f16.f16",   TAIL_16_BIT)
WGMMA_KERNEL(wgmma_fp16_acc16, DEFINE_DENSE_WGMMA, 64,  "m64n256k16.f16.f16.f16",   TAIL_16_BIT)
WGMMA_KERNEL(wgmma_bf16,       DEFINE_DENSE_WGMMA, 128, "m64n256k16.f32.bf16.bf16", TAIL_16_BIT)
WGMMA_KERNEL(wgmma_fp8,        DEFINE_DENSE_WGMMA, 128, "m64n256k32.f32.e4m3.e4m3", TAIL_SCALES)
WGMMA_KERNEL(wgmma_fp8_acc16,  DEFINE_DENSE_WGMMA, 64,  "m64n256k32.f16.e4m3.e4m3", TAIL_SCALES)
WGMMA_KERNEL(wgmma_int8,       DEFINE_DENSE_WGMMA, 128, "m64n256k32.s32.s8.s8",     TAIL_INTEGER)

WGMMA_KERNEL(wgmma_tf32_sparse,       DEFINE_SPARSE_WGMMA, 128, "m64n256k16.f32.tf32.tf32", TAIL_SCALES)
WGMMA_KERNEL(wgmma_fp16_sparse,       DEFINE_SPARSE_WGMMA, 128, "m64n256k32.f32.f16.f16",   TAIL_16_BIT)
WGMMA_KERNEL(wgmma_fp16_acc16_sparse, DEFINE_SPARSE_WGMMA, 64,  "m64n256k32.f16.f16.f16",   TAIL_16_BIT)
WGMMA_KERNEL(wgmma_bf16_sparse,       DEFINE_SPARSE_WGMMA, 128, "m64n256k32.f32.bf16.bf16", TAIL_16_BIT)
WGMMA_KERNEL(wgmma_fp8_sparse,        DEFINE_SPARSE_WGMMA, 128, "m64n256k64.f32.e4m3.e4m3", TAIL_SCALES)
WGMMA_KERNEL(wgmma_fp8_acc16_sparse,  DEFINE_SPARSE_WGMMA, 64,  "m64n256k64.f16.e4m3.e4m3", TAIL_SCALES)
WGMMA_KERNEL(wgmma_int8_sparse,       DEFINE_SPARSE_WGMMA, 128, "m64n256k64.s32.s8.s8",     TAIL_INTEGER)
/* clang-format on */
