/* What the tensor kernels' accumulators hold while they are timed. */
#include "bench/peak/kernels.h"
#include "doubles/formats.h"
#include "doubles/ptx/ptx.h"
#include "support/support.h"

SUITE(accumulators);

static struct memory {
    struct rf_peak_operands operands;
    uint32_t sink[128 * RF_BLOCK_THREADS];
} memory;

static uint32_t load(void *user, uint64_t address)
{
    return ((const uint32_t *)user)[address / 4];
}

static void store(void *user, uint64_t address, uint32_t word)
{
    ((uint32_t *)user)[address / 4] = word;
}

static void add(void *user, uint64_t address, uint64_t addend)
{
    (void)user, (void)address, (void)addend; /* the clocks */
}

/* Of the first warp's or block's accumulators, after so many trips. */
static double largest_after(const struct rf_peak_kernel *kernel, const struct ptx_kernel *code,
                            uint32_t trips)
{
    static const char *const types[] = {[RF_FORMAT_F64] = "fp64",
                                        [RF_FORMAT_F32] = "fp32",
                                        [RF_FORMAT_F16] = "fp16",
                                        [RF_FORMAT_S32] = "int32"};
    const struct rf_peak_args args = {.sink = offsetof(struct memory, sink), .trips = trips};
    const struct ptx_run run = {.parameters = &args,
                                .blocks = 1,
                                .threads = ptx_traits(code).needs_block ? RF_BLOCK_THREADS : 32,
                                .load = load,
                                .store = store,
                                .add = add,
                                .user = &memory};
    struct ptx_error error;
    memset(memory.sink, 0, sizeof memory.sink);
    cr_assert(ptx_execute(code, &run, NULL, &error), "%s", error.message);
    const struct sim_format *format = sim_format(types[kernel->accumulator]);
    double largest = 0;
    for (size_t at = 0; at < sizeof memory.sink; at += format->bits / 8) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)memory.sink + at, format->bits / 8);
        largest = fmax(largest, fabs(sim_value_of(format, bits)));
    }
    return largest;
}

/* Against one trip without the change of sign, so that operands which were all zero would fail. */
static void assert_bounded(const struct rf_peak_kernel *kernel, const char *file)
{
    struct ptx_error error;
    struct ptx_kernel *code =
        ptx_parse(read_file(text_of("%s/ptx/%s", FATBIN_DIR, file)), kernel->name, &error);
    cr_assert(code, "%s", error.message);
    rf_peak_make_operands(kernel, RF_PEAK_RANDOM, 7, &memory.operands);
    const double left_over = largest_after(kernel, code, 6);
    memcpy(memory.operands.a[1], memory.operands.a[0], sizeof memory.operands.a[0]);
    const double one_trip = largest_after(kernel, code, 1);
    cr_assert_lt(left_over, 0.01 * one_trip, "%s: %g of %g", kernel->name, left_over, one_trip);
    free(code);
}

Test(accumulators, return_to_zero_with_each_trip_over_random_operands)
{
    size_t checked = 0;
    for (const struct rf_peak_kernel *kernel = rf_peak_kernels; kernel->name; kernel++) {
        if (kernel->family == &rf_fma)
            continue;
        const char *target = rf_peak_runs_on(kernel, 90)   ? "90a"
                             : rf_peak_runs_on(kernel, 89) ? "89"
                                                           : "75";
        assert_bounded(kernel, kernel->family == &rf_wgmma ? "wgmma.ptx"
                                                           : text_of("mma.compute_%s.ptx", target));
        checked++;
    }
    cr_assert_geq(checked, 35);
}
