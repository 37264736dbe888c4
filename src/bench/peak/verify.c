/* The host reference for the peak kernels, from the layouts in NVIDIA's PTX manual. */

#include "bench/gemm/probe.h"
#include "bench/peak/kernels.h"

enum { WARPS = RF_BLOCK_THREADS / RF_WARP_THREADS, MOST_K = 128 };

static unsigned per_register_of(unsigned element_bits)
{
    return element_bits < 32 ? 32 / element_bits : 1;
}

static double element_of(enum rf_format format, const void *array, size_t index)
{
    const struct rf_format_layout layout = rf_layout_of(format);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * layout.bits / 8, (layout.bits + 7) / 8);
    return rf_decode(layout, bits >> index * layout.bits % 8 & UINT64_MAX >> (64 - layout.bits));
}

/* One warp's share of one instruction. */
struct product {
    const struct rf_peak_kernel *kernel;
    const struct rf_peak_operands *operands;
    unsigned warp;
    unsigned rows, stored_k, per_register;
    unsigned a_array, a_fragment, b_fragment;
};

/* Four neighbouring threads hold a row of A, or a column of B, a register's worth each in turn. */
static double in_registers(const struct product *p, const void *array, unsigned slot, unsigned line,
                           unsigned k)
{
    const unsigned thread = p->warp * RF_WARP_THREADS + line * 4 + k / p->per_register % 4;
    return element_of(p->kernel->operand, array,
                      (slot * RF_BLOCK_THREADS + thread) * p->per_register + k % p->per_register);
}

static double a_element(const struct product *p, unsigned row, unsigned k)
{
    const unsigned span = 4 * p->per_register;
    const unsigned slot = (p->a_fragment * p->stored_k + k) / span * (p->rows / 8) + row / 8;
    return in_registers(p, p->operands->a[p->a_array], slot, row % 8, k);
}

static double b_element(const struct product *p, unsigned k, unsigned column)
{
    const unsigned all_k = p->b_fragment * p->kernel->k + k;
    if (p->kernel->family == &rf_mma)
        return in_registers(p, p->operands->b, all_k / (4 * p->per_register), column, k);
    /* The swizzle exchanges a row's 16-byte pieces, by the row's place among eight. */
    const unsigned bytes = rf_layout_of(p->kernel->operand).bits / 8;
    const unsigned offset = column * RF_WGMMA_ROW_BYTES + (all_k * bytes ^ column % 8 * 16);
    return element_of(p->kernel->operand, p->operands->b, offset / bytes);
}

/* Where a stored element of A stands in its row. A pattern names two places of four, each of
 * which holds two INT4 elements, one of 8 or 16 bits, or half of a TF32 element. */
static unsigned dense_k(const struct product *p, unsigned row, unsigned k)
{
    if (!rf_path_is_sparse(p->kernel->path))
        return k;
    const unsigned pattern = p->operands->metadata[p->warp * RF_WARP_THREADS + row % 8 * 4] & 0xF;
    const unsigned bits = rf_layout_of(p->kernel->operand).bits;
    const unsigned place_bits = bits > 8 ? 16 : 8;
    const unsigned stored_place = k * bits / place_bits;
    const unsigned place = stored_place / 2 * 4 + (pattern >> stored_place % 2 * 2 & 3);
    return (place * place_bits + k * bits % place_bits) / bits;
}

/* `out` is the first accumulator of the warp's first thread, in the instruction's chain. */
static void add_product(const struct product *p, double *out)
{
    const unsigned per_thread = rf_peak_accumulators(p->kernel);
    double a[16][MOST_K] = {0};
    for (unsigned row = 0; row < p->rows; row++)
        for (unsigned k = 0; k < p->stored_k; k++)
            a[row][dense_k(p, row, k)] = a_element(p, row, k);
    for (unsigned column = 0; column < p->kernel->n; column++) {
        double sums[16] = {0};
        for (unsigned k = 0; k < p->kernel->k; k++) {
            const double b = b_element(p, k, column);
            for (unsigned row = 0; row < RF_COUNT(sums); row++)
                sums[row] += a[row][k] * b;
        }
        /* In each tile of 8 x 8, a thread has two neighbouring elements of one row. */
        for (unsigned row = 0; row < p->rows; row++)
            out[(row % 8 * 4 + column % 8 / 2) * per_thread + column / 8 * 4 + row / 8 * 2 +
                column % 2] += RF_PEAK_CHECK_TRIPS * sums[row];
    }
}

/* The operands that the kernel gives to one step of one chain. */
static void choose_fragments(struct product *p, unsigned step, unsigned chain)
{
    if (p->kernel->family == &rf_mma) {
        const unsigned columns = RF_MMA_CHAINS / RF_MMA_ROWS;
        p->a_array = step / 2 % 2;
        p->a_fragment = chain / columns;
        p->b_fragment = (chain + step % 2) % columns;
        return;
    }
    const unsigned slices =
        8 * RF_WGMMA_ROW_BYTES / (p->kernel->k * rf_layout_of(p->kernel->operand).bits);
    p->a_array = step / slices % 2;
    p->a_fragment = p->b_fragment = step % slices;
}

static void expect_tensor(const struct rf_peak_kernel *kernel,
                          const struct rf_peak_operands *operands, double *out)
{
    const struct rf_peak_family *family = kernel->family;
    const size_t per_thread = rf_peak_accumulators(kernel);
    const unsigned bits = rf_layout_of(kernel->operand).bits;
    struct product p = {.kernel = kernel,
                        .operands = operands,
                        .rows = kernel->m * RF_WARP_THREADS / family->threads,
                        .stored_k = rf_path_is_sparse(kernel->path) ? kernel->k / 2 : kernel->k,
                        .per_register = per_register_of(bits)};
    for (p.warp = 0; p.warp < WARPS; p.warp++) {
        for (unsigned i = 0; i < family->steps * family->chains; i++) {
            const unsigned chain = i % family->chains;
            choose_fragments(&p, i / family->chains, chain);
            add_product(&p, out + per_thread * p.warp * RF_WARP_THREADS +
                                per_thread / family->chains * chain);
        }
    }
}

static size_t position_in(const struct rf_peak_kernel *kernel, size_t threads, size_t thread,
                          size_t element)
{
    const size_t per_register = per_register_of(rf_layout_of(kernel->accumulator).bits);
    return (element / per_register * threads + thread) * per_register + element % per_register;
}

static void expect_chains(const struct rf_peak_kernel *kernel,
                          const struct rf_peak_operands *operands, double *out)
{
    const size_t per_thread = rf_peak_accumulators(kernel);
    for (size_t i = 0; i < RF_BLOCK_THREADS * per_thread; i++)
        out[i] = (1 + RF_PEAK_CHECK_TRIPS * RF_FMA_STEPS) *
                 element_of(kernel->operand, operands->b,
                            position_in(kernel, RF_BLOCK_THREADS, i / per_thread, i % per_thread));
}

/* Every block must give the same, so one that repeats the first block's bits is right too. */
static bool repeats_first_block(const struct rf_peak_kernel *kernel, const unsigned char *sink,
                                size_t blocks, size_t block)
{
    const unsigned bits = rf_layout_of(kernel->accumulator).bits;
    const size_t registers = rf_peak_accumulators(kernel) / per_register_of(bits);
    const size_t bytes = (size_t)RF_BLOCK_THREADS * per_register_of(bits) * bits / 8;
    for (size_t slot = 0; slot < registers; slot++, sink += blocks * bytes)
        if (memcmp(sink, sink + block * bytes, bytes) != 0)
            return false;
    return true;
}

static enum rf_status compare_block(const struct rf_peak_kernel *kernel, const double *right,
                                    const void *sink, size_t blocks, size_t block,
                                    struct rf_error *err)
{
    const size_t per_thread = rf_peak_accumulators(kernel);
    for (size_t i = 0; i < RF_BLOCK_THREADS * per_thread; i++) {
        const size_t thread = block * RF_BLOCK_THREADS + i / per_thread;
        const double found =
            element_of(kernel->accumulator, sink,
                       position_in(kernel, blocks * RF_BLOCK_THREADS, thread, i % per_thread));
        if (found != right[i])
            return RF_FAIL_AS(err, RF_ERR_CHECK, RF_FAILURE_WRONG_RESULT,
                              "wrong result: accumulator %zu of thread %zu is %g and should be "
                              "%g" RF_WRONG_RESULT_ADVICE,
                              i % per_thread, thread, found, right[i]);
    }
    return RF_OK;
}

enum rf_status rf_peak_check(const struct rf_peak_kernel *kernel,
                             const struct rf_peak_operands *operands, const void *sink,
                             size_t blocks, struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    double *right =
        rf_arena_alloc(&arena, sizeof *right * RF_BLOCK_THREADS * rf_peak_accumulators(kernel));
    RF_NEED_MEMORY(right, err);
    (kernel->family == &rf_fma ? expect_chains : expect_tensor)(kernel, operands, right);
    for (size_t block = 0; block < blocks; block++)
        if (block == 0 || !repeats_first_block(kernel, sink, blocks, block))
            RF_TRY(compare_block(kernel, right, sink, blocks, block, err));
    return RF_OK;
}
