/* wgmma wrappers for N = 256, with A in registers and B in shared memory. */
#pragma once

#include "peak.cuh"

/* Makes ordinary shared-memory stores visible to the tensor cores. */
__device__ inline void fence_async_proxy()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int pending_groups> __device__ inline void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending_groups) : "memory");
}

/* Stops the compiler from moving uses of a register across a fence or a wait. */
__device__ inline void pin_register(uint32_t &word)
{
    asm volatile("" : "+r"(word)::"memory");
}

/* A K-major tile of 128-byte rows with the 128-byte swizzle. The tile must be 1024-aligned. */
__device__ inline uint64_t tile_descriptor(const void *tile, unsigned k_offset_bytes)
{
    constexpr uint64_t leading_bytes = 16; /* unused by this swizzle */
    constexpr uint64_t stride_bytes =
        8 * RF_WGMMA_ROW_BYTES; /* from one group of eight rows to the next */
    constexpr uint64_t swizzle_128_bytes = 1;
    const uint64_t address = (__cvta_generic_to_shared(tile) + k_offset_bytes) & 0x3FFFF;
    return address / 16 | leading_bytes / 16 << 16 | stride_bytes / 16 << 32 |
           swizzle_128_bytes << 62;
}

/* clang-format off */
#define LIST_0_63 \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
    "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define LIST_64_127 \
    "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
    "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
    "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
    "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

#define ACC_4(i) "+r"(c[i]), "+r"(c[i + 1]), "+r"(c[i + 2]), "+r"(c[i + 3])
#define ACC_16(i) ACC_4(i), ACC_4(i + 4), ACC_4(i + 8), ACC_4(i + 12)
#define ACC_64(i) ACC_16(i), ACC_16(i + 16), ACC_16(i + 32), ACC_16(i + 48)

/* By accumulator registers: their constraints, the operands up to B, and the metadata operand. */
#define OUTPUTS_64 ACC_64(0)
#define OPERANDS_64 " {" LIST_0_63 "}, {%64,%65,%66,%67}, %68, "
#define METADATA_64 "%69, 0, "
#define OUTPUTS_128 ACC_64(0), ACC_64(64)
#define OPERANDS_128 " {" LIST_0_63 "," LIST_64_127 "}, {%128,%129,%130,%131}, %132, "
#define METADATA_128 "%133, 0, "

/* What follows the accumulate predicate: scales of A and B, then "B is not transposed". */
#define TAIL_INTEGER ""
#define TAIL_SCALES ", 1, 1"
#define TAIL_16_BIT ", 1, 1, 0"

#define DEFINE_WGMMA(Name, words, b_bytes, text, ...) \
    struct Name { \
        static constexpr int accumulator_words = words; \
        static constexpr int b_row_bytes = b_bytes; \
        static __device__ void step(uint32_t (&c)[words], const Fragment<uint32_t, 4> &a, \
                                    uint64_t b, uint32_t metadata) \
        { \
            asm volatile("{ .reg .pred accumulate; setp.eq.b32 accumulate, 0, 0; " text "; }" \
                         : OUTPUTS_##words \
                         : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), \
                           __VA_ARGS__); \
        } \
    }

#define DEFINE_DENSE_WGMMA(Name, words, form, tail) DEFINE_WGMMA(Name, words, 32, \
    "wgmma.mma_async.sync.aligned." form OPERANDS_##words "accumulate" tail, "l"(b))

#define DEFINE_SPARSE_WGMMA(Name, words, form, tail) DEFINE_WGMMA(Name, words, 64, \
    "wgmma.mma_async.sp.sync.aligned." form OPERANDS_##words METADATA_##words "accumulate" tail, \
    "l"(b), "r"(metadata))
/* clang-format on */
