/* Measures: DRAM bandwidth, and the roof from memory-bound to compute-bound.
 * Work:     16 bytes per vector of each array read or written; checksums are not counted.
 * Method:   each block streams one tile of arrays far larger than L2, four loads in flight.
 * Check:    the host recomputes sampled outputs and checksums from the operand generator. */
#include "clock.cuh"
#include "operands.h"

constexpr int rows_in_flight = 4;

#define STREAM_KERNEL(name) \
    extern "C" __global__ void __launch_bounds__(RF_BLOCK_THREADS) name(rf_stream_args args)

__device__ inline size_t vector_index(int row)
{
    return (size_t)blockIdx.x * RF_TILE_VECTORS + row * RF_BLOCK_THREADS + threadIdx.x;
}

/* Not __ldcs: evict-first lines could spare older ones in L2, which would then hit every time. */
__device__ inline void load_rows(float4 (&out)[rows_in_flight], uint64_t array, int first_row)
{
#pragma unroll
    for (int i = 0; i < rows_in_flight; i++)
        out[i] = __ldcg((const float4 *)array + vector_index(first_row + i));
}

__device__ inline void store_rows(uint64_t array, int first_row, const float4 (&in)[rows_in_flight])
{
#pragma unroll
    for (int i = 0; i < rows_in_flight; i++)
        ((float4 *)array)[vector_index(first_row + i)] = in[i];
}

__device__ inline float4 fma4(float4 x, float scale, float4 addend)
{
    return {fmaf(x.x, scale, addend.x), fmaf(x.y, scale, addend.y), fmaf(x.z, scale, addend.z),
            fmaf(x.w, scale, addend.w)};
}

/* Reads the tile, applies `fmas` FMAs to each element, and stores each warp's sum of the bits. */
__device__ inline void read_tile(const rf_stream_args &args, uint32_t fmas)
{
    const rf_clock_sums start = clock_start();
    const float4 offset = {args.offset, args.offset, args.offset, args.offset};
    uint32_t checksum = 0;
#pragma unroll
    for (int row = 0; row < RF_TILE_ROWS; row += rows_in_flight) {
        float4 x[rows_in_flight];
        load_rows(x, args.a, row);
#pragma unroll 8
        for (uint32_t step = 0; step < fmas; step++) {
#pragma unroll
            for (float4 &v : x)
                v = fma4(v, args.scale, offset);
        }
#pragma unroll
        for (const float4 &v : x)
            checksum += __float_as_uint(v.x) + __float_as_uint(v.y) + __float_as_uint(v.z) +
                        __float_as_uint(v.w);
    }
#pragma unroll
    for (int distance = RF_WARP_THREADS / 2; distance > 0; distance /= 2)
        checksum += __shfl_xor_sync(0xFFFFFFFF, checksum, distance);
    const uint32_t warp = (blockIdx.x * RF_BLOCK_THREADS + threadIdx.x) / RF_WARP_THREADS;
    if (threadIdx.x % RF_WARP_THREADS == 0)
        ((uint32_t *)args.sink)[warp & args.sink_mask] = checksum;
    clock_stop(start, args.clock);
}

STREAM_KERNEL(dram_read)
{
    read_tile(args, 0);
}

STREAM_KERNEL(intensity_sweep)
{
    read_tile(args, args.fmas_per_element);
}

STREAM_KERNEL(dram_write)
{
    const rf_clock_sums start = clock_start();
#pragma unroll
    for (int row = 0; row < RF_TILE_ROWS; row++) {
        const size_t word = vector_index(row) * RF_VECTOR_WORDS;
        ((uint4 *)args.dst)[vector_index(row)] = {rf_written_word(word), rf_written_word(word + 1),
                                                  rf_written_word(word + 2),
                                                  rf_written_word(word + 3)};
    }
    clock_stop(start, args.clock);
}

STREAM_KERNEL(dram_copy)
{
    const rf_clock_sums start = clock_start();
#pragma unroll
    for (int row = 0; row < RF_TILE_ROWS; row += rows_in_flight) {
        float4 a[rows_in_flight];
        load_rows(a, args.a, row);
        store_rows(args.dst, row, a);
    }
    clock_stop(start, args.clock);
}

/* dst = a + scale * b */
STREAM_KERNEL(dram_triad)
{
    const rf_clock_sums start = clock_start();
#pragma unroll
    for (int row = 0; row < RF_TILE_ROWS; row += rows_in_flight) {
        float4 a[rows_in_flight];
        float4 b[rows_in_flight];
        load_rows(a, args.a, row);
        load_rows(b, args.b, row);
#pragma unroll
        for (int i = 0; i < rows_in_flight; i++)
            a[i] = fma4(b[i], args.scale, a[i]);
        store_rows(args.dst, row, a);
    }
    clock_stop(start, args.clock);
}
