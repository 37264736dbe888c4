/* mma and wgmma. Section numbers are those of NVIDIA's PTX ISA manual, version 9.1. */
#include <string.h>

#include "code.h"

enum { MOST_N = 256, MOST_K = 128, WARPGROUP = 128 };

/* One warp's rows of an instruction's matrices. */
struct warp {
    struct machine *m;
    unsigned first_lane;
    unsigned rows;
    double a[16][MOST_K]; /* with its zeros, if it is sparse */
    double d[16][MOST_N];
};

static unsigned per_register(const struct sim_format *format)
{
    return format->bits < 32 ? 32 / format->bits : 1;
}

/* Calls `place` for each element of a fragment. `i` is the manual's index, as in a0, a1. */
typedef void place_fn(struct warp *w, unsigned lane, unsigned i, double value, void *matrix);

static void unpack(struct warp *w, unsigned operand, unsigned type, unsigned elements,
                   place_fn *place, void *matrix)
{
    const struct sim_format *format = w->m->in->types[type].format;
    const unsigned packed = per_register(format);
    const unsigned registers = w->m->in->operands[operand].count;
    const bool is_tf32 = strcmp(format->name, "tf32") == 0;
    REQUIRE(w->m, registers * packed * PTX_WARP == elements, "a fragment of the wrong size");
    for (unsigned r = 0; r < registers; r++) {
        const struct source source = ptx_source(w->m, operand, r);
        for (unsigned lane = 0; lane < PTX_WARP; lane++) {
            const uint64_t bits = AT(source, w->first_lane + lane) & (is_tf32 ? ~0x1FFFULL : ~0ULL);
            for (unsigned e = 0; e < packed; e++)
                place(w, lane, r * packed + e, sim_value_of(format, bits >> e * format->bits),
                      matrix);
        }
    }
}

/* The four bits for one chunk of a row of A. 9.7.14.6.1 says which threads hold them; which bits
 * do is shown there only in pictures, and follows CUTLASS's layouts for sparse wgmma. */
static unsigned chunk_indices(struct warp *w, unsigned row, unsigned chunk)
{
    struct machine *m = w->m;
    const unsigned bits = m->in->types[1].format->bits;
    const unsigned operand = m->in->opcode == WGMMA ? 3 : 4;
    const unsigned selector = (unsigned)AT(ptx_source(m, operand + 1, 0), 0);
    REQUIRE(m, m->in->k * bits == 512, "an unknown sparse shape");
    REQUIRE(m, selector <= (bits > 8), "an undefined sparsity selector");
    const unsigned in_group = bits > 8 ? 2 * selector + chunk / 4 : chunk / 8 * 2 + row / 8;
    const unsigned nibble = bits > 8 ? row / 8 * 4 + chunk % 4 : chunk % 8;
    const unsigned indices =
        AT(ptx_source(m, operand, 0), w->first_lane + row % 8 * 4 + in_group) >> 4 * nibble & 0xF;
    REQUIRE(m, bits == 32 ? indices == 0x4 || indices == 0xE : indices % 4 < indices / 4,
            "undefined sparsity metadata");
    return indices;
}

static unsigned sparse_column(struct warp *w, unsigned row, unsigned stored)
{
    switch (w->m->in->types[1].format->bits) {
    case 32: /* one of two */
        return 2 * stored + (chunk_indices(w, row, stored) == 0xE);
    case 4: /* two pairs of four pairs */
        return stored / 4 * 8 + (chunk_indices(w, row, stored / 4) >> (stored & 2) & 3) * 2 +
               stored % 2;
    default: /* two of four */
        return stored / 2 * 4 + (chunk_indices(w, row, stored / 2) >> stored % 2 * 2 & 3);
    }
}

/* The formulas of 9.7.14.5.2 to 11, and of 9.7.14.6.2 for the stored half of a sparse A, are one
 * rule in the number of elements to a register. wgmma gives each warp 16 rows alike (9.7.15.5.1).
 */
static void place_a(struct warp *w, unsigned lane, unsigned i, double value, void *unused)
{
    (void)unused;
    const unsigned packed = per_register(w->m->in->types[1].format);
    const unsigned r = i / packed;
    const unsigned row = lane / 4 + (w->rows == 16 ? r % 2 * 8 : 0);
    const unsigned column = ((w->rows == 16 ? r / 2 : r) * 4 + lane % 4) * packed + i % packed;
    w->a[row][w->m->in->is_sparse ? sparse_column(w, row, column) : column] = value;
}

static void place_b(struct warp *w, unsigned lane, unsigned i, double value, void *matrix)
{
    const unsigned packed = per_register(w->m->in->types[2].format);
    double(*b)[MOST_N] = matrix;
    b[(i / packed * 4 + lane % 4) * packed + i % packed][lane / 4] = value;
}

static double *accumulator(struct warp *w, unsigned lane, unsigned i)
{
    return &w->d[lane / 4 + i / 2 % 2 * 8][i / 4 * 8 + lane % 4 * 2 + i % 2];
}

static void place_c(struct warp *w, unsigned lane, unsigned i, double value, void *unused)
{
    (void)unused;
    *accumulator(w, lane, i) = value;
}

/* The descriptor is that of 9.7.15.5.1.2.2, and the layouts are the K-major ones before it. */
static void load_b(struct machine *m, double (*b)[MOST_N])
{
    static const unsigned row_bytes_by_mode[] = {16, 128, 64, 32};
    const struct instruction *in = m->in;
    const struct sim_format *format = in->types[2].format;
    const struct source source = ptx_source(m, 2, 0);
    const uint64_t descriptor = AT(source, 0);
    REQUIRE(m, source.stride == 0, "a descriptor that differs by thread");
    REQUIRE(m, !(descriptor & 0x3FFFC000C000C000),
            "a base offset or reserved bits in a descriptor");
    REQUIRE(m, !m->needs_proxy_fence, "no proxy fence since shared memory was written");
    const uint64_t start = (descriptor & 0x3FFF) << 4;
    const uint64_t leading = (descriptor >> 16 & 0x3FFF) << 4;
    const uint64_t stride = (descriptor >> 32 & 0x3FFF) << 4;
    const uint64_t row_bytes = row_bytes_by_mode[descriptor >> 62];
    const unsigned bytes = format->bits / 8;
    const uint64_t kept = strcmp(format->name, "tf32") == 0 ? ~0x1FFFULL : ~0ULL;
    for (unsigned n = 0; n < in->n; n++) {
        for (unsigned piece = 0; piece < in->k * bytes / 16; piece++) {
            uint64_t address = start + n / 8 * stride + n % 8 * row_bytes +
                               piece * (row_bytes == 16 ? leading : 16);
            address ^= address >> 3 & (row_bytes - 16);
            const unsigned char *elements = ptx_shared(m, address, 16);
            for (size_t at = 0; at < 16; at += bytes) {
                uint64_t bits = 0;
                for (size_t i = 0; i < bytes; i++)
                    bits |= (uint64_t)elements[at + i] << 8 * i;
                b[((size_t)piece * 16 + at) / bytes][n] = sim_value_of(format, bits & kept);
            }
        }
    }
}

/* After the metadata come: whether to accumulate, the scales of A and B, and B's transposition. */
static void check_wgmma(struct machine *m)
{
    const struct instruction *in = m->in;
    const struct sim_format *format = in->types[1].format;
    const unsigned first = in->is_sparse ? 5 : 3;
    const unsigned count = format->fraction_bits < 0 ? 1 : format->bits == 16 ? 4 : 3;
    REQUIRE(m,
            in->operand_count == first + count && m->run->threads % WARPGROUP == 0 &&
                in->k * format->bits == (in->is_sparse ? 512 : 256),
            "an unknown form of wgmma");
    for (unsigned i = 0; i < count; i++) {
        const struct source option = ptx_source(m, first + i, 0);
        REQUIRE(m, option.stride == 0 && AT(option, 0) == (i < 3), "an unknown form of wgmma");
    }
    for (unsigned operand = 0; operand < 2; operand++) {
        for (unsigned i = 0; i < in->operands[operand].count; i++) {
            struct cell *cell = &m->cells[register_of(m->kernel, in, operand, i)];
            REQUIRE(m, cell->fences < m->fences, "no wgmma.fence since a register was written");
            cell->group = m->committed_groups + 1;
        }
    }
}

static void pack_d(struct warp *w, uint64_t (*results)[PTX_MOST_THREADS])
{
    const struct sim_format *format = w->m->in->types[0].format;
    const unsigned packed = per_register(format);
    for (unsigned r = 0; r < w->m->in->operands[0].count; r++) {
        for (unsigned lane = 0; lane < PTX_WARP; lane++) {
            uint64_t bits = 0;
            for (unsigned e = 0; e < packed; e++)
                bits |= sim_bits_of(format, *accumulator(w, lane, r * packed + e))
                        << e * format->bits;
            results[r][w->first_lane + lane] = bits;
        }
    }
}

void ptx_multiply(struct machine *m)
{
    /* Too large for a stack, and safe while only one kernel multiplies at a time. */
    static struct warp w;
    static double b[MOST_K][MOST_N];
    static uint64_t results[MOST_N / 2][PTX_MOST_THREADS];
    const struct instruction *in = m->in;
    const bool is_wgmma = in->opcode == WGMMA;
    const unsigned c = is_wgmma ? 0 : 3;
    REQUIRE(m,
            in->types[0].format && in->types[1].format && in->types[2].format &&
                in->types[c].format == in->types[0].format &&
                in->operands[c].count == in->operands[0].count,
            "unknown types");
    if (is_wgmma) {
        check_wgmma(m);
        load_b(m, b);
    }
    w.m = m;
    w.rows = is_wgmma ? 16 : in->m;
    for (w.first_lane = 0; w.first_lane < m->run->threads; w.first_lane += PTX_WARP) {
        memset(w.a, 0, sizeof w.a);
        unpack(&w, 1, 1, w.rows * in->k / (in->is_sparse ? 2 : 1), place_a, NULL);
        unpack(&w, c, 0, w.rows * in->n, place_c, NULL);
        if (!is_wgmma)
            unpack(&w, 2, 2, in->k * in->n, place_b, b);
        for (unsigned row = 0; row < w.rows; row++)
            for (unsigned k = 0; k < in->k; k++)
                for (unsigned n = 0, end = w.a[row][k] == 0 ? 0 : in->n; n < end; n++)
                    w.d[row][n] += w.a[row][k] * b[k][n];
        pack_d(&w, results);
    }
    for (unsigned r = 0; r < in->operands[0].count; r++)
        ptx_set(m, r, results[r], true);
}
