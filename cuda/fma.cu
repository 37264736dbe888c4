/* Measures: the vector units' FMA rate.
 * Work:     trips * RF_FMA_CHAINS * RF_FMA_STEPS FMAs per thread; a packed FMA is two.
 * Method:   independent chains of x = x * a + b in registers.
 * Check:    with a = 1, every chain ends at its own b * (1 + trips * RF_FMA_STEPS). */
#include "peak.cuh"

#define DEFINE_FMA(Name, WordType, constraint, instruction)  \
    struct Name {                                            \
        using Word = WordType;                               \
        static __device__ void step(Word &x, Word a, Word b) \
        {                                                    \
            asm volatile(instruction " %0, %0, %1, %2;"      \
                         : "+" constraint(x)                 \
                         : constraint(a), constraint(b));    \
        }                                                    \
    }

DEFINE_FMA(FmaFp64, double, "d", "fma.rn.f64");
DEFINE_FMA(FmaFp32, float, "f", "fma.rn.f32");
DEFINE_FMA(FmaFp16, uint32_t, "r", "fma.rn.f16x2");
DEFINE_FMA(FmaBf16, uint32_t, "r", "fma.rn.bf16x2");

template <typename Fma> __device__ inline void run_chains(const rf_peak_args &args)
{
    using Word = typename Fma::Word;
    /* A third operand that differs by thread would cost register bank conflicts. */
    Word a;
    memcpy(&a, &args.multiplier, sizeof a);
    Word b[RF_FMA_CHAINS];
    Word x[RF_FMA_CHAINS];
#pragma unroll
    for (int chain = 0; chain < RF_FMA_CHAINS; chain++)
        x[chain] = b[chain] = load_operand<Word>(operands_of(args).b, chain);

    const rf_clock_sums start = clock_start();
#pragma unroll 1
    for (uint32_t trip = 0; trip < args.trips; trip++) {
#pragma unroll
        for (int i = 0; i < RF_FMA_STEPS * RF_FMA_CHAINS; i++)
            Fma::step(x[i % RF_FMA_CHAINS], a, b[i % RF_FMA_CHAINS]);
    }
    clock_stop(start, args.clock);

#pragma unroll
    for (int chain = 0; chain < RF_FMA_CHAINS; chain++)
        store_result(args.sink, chain, x[chain]);
}

#define FMA_KERNEL(name, Fma)  \
    RF_PEAK_KERNEL(name)       \
    {                          \
        run_chains<Fma>(args); \
    }

FMA_KERNEL(fma_fp64, FmaFp64)
FMA_KERNEL(fma_fp32, FmaFp32)
FMA_KERNEL(fma_fp16, FmaFp16)
#if __CUDA_ARCH__ >= 800
FMA_KERNEL(fma_bf16, FmaBf16)
#endif
