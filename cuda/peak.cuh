/* What the peak kernels share: operand loads and the sink that keeps their results alive. */
#pragma once

#include "clock.cuh"

template <typename Word, int count> struct Fragment {
    Word word[count];
};

__device__ inline const rf_peak_operands &operands_of(const rf_peak_args &args)
{
    return *(const rf_peak_operands *)args.operands;
}

/* The thread's `slot`-th operand register. */
template <typename Word> __device__ inline Word load_operand(const void *base, int slot)
{
    return ((const Word *)base)[slot * RF_BLOCK_THREADS + threadIdx.x];
}

template <typename Word, int count, int fragments>
__device__ inline void load_fragments(Fragment<Word, count> (&out)[fragments], const void *base)
{
    static_assert(sizeof out * RF_BLOCK_THREADS <= RF_PEAK_OPERAND_BYTES);
#pragma unroll
    for (int i = 0; i < fragments * count; i++)
        out[i / count].word[i % count] = load_operand<Word>(base, i);
}

/* ptxas deletes chains whose result is unused, so every accumulator is stored. */
template <typename Word> __device__ inline void store_result(uint64_t sink, int slot, Word value)
{
    const unsigned thread = blockIdx.x * RF_BLOCK_THREADS + threadIdx.x;
    ((Word *)sink)[slot * gridDim.x * RF_BLOCK_THREADS + thread] = value;
}

#define RF_PEAK_KERNEL(name) \
    extern "C" __global__ void __launch_bounds__(RF_BLOCK_THREADS) name(rf_peak_args args)
