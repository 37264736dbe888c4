/* mma.sync wrappers, one per register shape. DEFINE_MMA_abc takes a registers of A, b of B and c
 * accumulators. PTX accepts untyped registers for every element type. */
#pragma once

#include "peak.cuh"

#define DEFINE_MMA(Name, WordType, a_words, b_words, c_words, ...)                   \
    struct Name {                                                                    \
        using A = Fragment<WordType, a_words>;                                       \
        using B = Fragment<WordType, b_words>;                                       \
        using C = Fragment<WordType, c_words>;                                       \
        static __device__ void step(C &c, const A &a, const B &b, uint32_t metadata) \
        {                                                                            \
            asm volatile(__VA_ARGS__);                                               \
        }                                                                            \
    }

/* clang-format off */
#define REGS_1(kind, f) kind(f.word[0])
#define REGS_2(kind, f) REGS_1(kind, f), kind(f.word[1])
#define REGS_4(kind, f) REGS_2(kind, f), kind(f.word[2]), kind(f.word[3])
#define REGS_8(kind, f) REGS_4(kind, f), kind(f.word[4]), kind(f.word[5]), kind(f.word[6]), \
                        kind(f.word[7])
#define DENSE(shape, types) "mma.sync.aligned." shape ".row.col." types
#define SPARSE(shape, types) "mma.sp::ordered_metadata.sync.aligned." shape ".row.col." types

#define DEFINE_MMA_112(Name, shape, types) DEFINE_MMA(Name, uint32_t, 1, 1, 2, \
    DENSE(shape, types) " {%0,%1}, {%2}, {%3}, {%0,%1};" \
    : REGS_2("+r", c) : REGS_1("r", a), REGS_1("r", b))

#define DEFINE_MMA_212(Name, shape, types) DEFINE_MMA(Name, uint32_t, 2, 1, 2, \
    DENSE(shape, types) " {%0,%1}, {%2,%3}, {%4}, {%0,%1};" \
    : REGS_2("+r", c) : REGS_2("r", a), REGS_1("r", b))

#define DEFINE_MMA_214(Name, shape, types) DEFINE_MMA(Name, uint32_t, 2, 1, 4, \
    DENSE(shape, types) " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
    : REGS_4("+r", c) : REGS_2("r", a), REGS_1("r", b))

#define DEFINE_MMA_422(Name, shape, types) DEFINE_MMA(Name, uint32_t, 4, 2, 2, \
    DENSE(shape, types) " {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" \
    : REGS_2("+r", c) : REGS_4("r", a), REGS_2("r", b))

#define DEFINE_MMA_424(Name, shape, types) DEFINE_MMA(Name, uint32_t, 4, 2, 4, \
    DENSE(shape, types) " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
    : REGS_4("+r", c) : REGS_4("r", a), REGS_2("r", b))

#define DEFINE_SPARSE_MMA_442(Name, shape, types) DEFINE_MMA(Name, uint32_t, 4, 4, 2, \
    SPARSE(shape, types) " {%0,%1}, {%2,%3,%4,%5}, {%6,%7,%8,%9}, {%0,%1}, %10, 0;" \
    : REGS_2("+r", c) : REGS_4("r", a), REGS_4("r", b), "r"(metadata))

#define DEFINE_SPARSE_MMA_444(Name, shape, types) DEFINE_MMA(Name, uint32_t, 4, 4, 4, \
    SPARSE(shape, types) \
    " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, {%0,%1,%2,%3}, %12, 0;" \
    : REGS_4("+r", c) : REGS_4("r", a), REGS_4("r", b), "r"(metadata))

#define DEFINE_DOUBLE_MMA_112(Name, shape, types) DEFINE_MMA(Name, double, 1, 1, 2, \
    DENSE(shape, types) " {%0,%1}, {%2}, {%3}, {%0,%1};" \
    : REGS_2("+d", c) : REGS_1("d", a), REGS_1("d", b))

#define DEFINE_DOUBLE_MMA_844(Name, shape, types) DEFINE_MMA(Name, double, 8, 4, 4, \
    DENSE(shape, types) \
    " {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%0,%1,%2,%3};" \
    : REGS_4("+d", c) : REGS_8("d", a), REGS_4("d", b))
/* clang-format on */
