#include "bench/peak/kernels.h"

/* The array starts as zeros. */
static void put(struct rf_format_layout layout, unsigned char *array, size_t index, uint64_t bits)
{
    if (layout.bits < 8)
        array[index / 2] |= (unsigned char)(bits << index % 2 * 4);
    else
        memcpy(array + index * layout.bits / 8, &bits, layout.bits / 8);
}

/* Tensor sums then stay within 2,048, where FP16 is exact. An FMA chain reaches 129 times its
 * operand, which BF16 holds only for a power of two. */
static double small_integer(const struct rf_peak_kernel *kernel, uint64_t random)
{
    if (kernel->family == &rf_fma)
        return ldexp(random / 8 % 2 ? -1 : 1, (int)(random % 8));
    return (double)(random % 5) - 2;
}

/* An integer's most negative value has no opposite, so its neighbour stands in. */
static uint64_t with_opposite(struct rf_format_layout layout, uint64_t bits)
{
    return bits + (layout.exponent_bits == 0 && bits == 1ULL << (layout.bits - 1));
}

static uint64_t opposite(struct rf_format_layout layout, uint64_t bits)
{
    const uint64_t all_bits = UINT64_MAX >> (64 - layout.bits);
    return layout.exponent_bits ? bits ^ 1ULL << (layout.bits - 1) : -bits & all_bits;
}

/* The four threads that share two rows of A give all of its chunks one pattern, so the result
 * depends on the manual's text alone, and not on its pictures of which bits serve which chunk.
 * Above 8 bits the selector chooses two of the four; the others hold another pattern. */
static uint32_t metadata_of(const struct rf_peak_kernel *kernel, unsigned thread)
{
    static const uint32_t patterns[] = {0x4, 0xE, 0x8, 0x9, 0xC, 0xD}; /* TF32 has the first two */
    const unsigned bits = rf_layout_of(kernel->operand).bits;
    const unsigned choice = thread / 4 + (bits > 8 && thread % 4 >= 2);
    return patterns[choice % (bits == 32 ? 2 : RF_COUNT(patterns))] * 0x11111111U;
}

void rf_peak_make_operands(const struct rf_peak_kernel *kernel, enum rf_peak_data data,
                           uint64_t seed, struct rf_peak_operands *out)
{
    const struct rf_format_layout layout = rf_layout_of(kernel->operand);
    unsigned char *const arrays[] = {out->a[0], out->a[1], out->b};
    memset(out, 0, sizeof *out);
    for (unsigned thread = 0; thread < RF_BLOCK_THREADS; thread++)
        out->metadata[thread] = metadata_of(kernel, thread);
    for (size_t i = 0; i < 8 * (size_t)RF_PEAK_OPERAND_BYTES / layout.bits; i++) {
        if (data == RF_PEAK_RANDOM) {
            const uint64_t a = with_opposite(layout, rf_random_element(layout, seed, 2 * i));
            put(layout, out->a[0], i, a);
            put(layout, out->a[1], i, opposite(layout, a));
            put(layout, out->b, i, rf_random_element(layout, seed, 2 * i + 1));
        }
        for (size_t j = 0; data == RF_PEAK_SMALL_INTEGERS && j < RF_COUNT(arrays); j++)
            put(layout, arrays[j], i,
                rf_encode(layout, small_integer(kernel, rf_random_bits(seed, 3 * i + j))));
    }
}
