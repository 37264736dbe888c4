/* The DRAM probes and the intensity sweep. */
#include "bench/probe.h"
#include "bench/schedule.h"
#include "cuda/kernel_args.h"

enum {
    TILE_BYTES = RF_TILE_VECTORS * RF_VECTOR_BYTES,
    WARPS_PER_BLOCK = RF_BLOCK_THREADS / RF_WARP_THREADS,
    TIMED_SINK_WORDS = 4096, /* few enough to stay in L2, so that the bus only reads */
    MOST_SWEEP_FMAS = 512,   /* 256 op/byte, far past any card's FP32 ridge */
};

/* Close to 1, so that values stay distinct and finite through every FMA of the sweep. */
static const float scale = 0.999F;
static const float offset = 0.001F;

static float input(const struct rf_probe *probe, unsigned array, uint64_t word)
{
    const uint32_t bits =
        rf_random_word(rf_layout_of(RF_FORMAT_F32), rf_probe_seed(probe, array), word);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t warp_checksum(const struct rf_probe *probe, uint64_t warp)
{
    const uint64_t first_vector =
        warp / WARPS_PER_BLOCK * RF_TILE_VECTORS + warp % WARPS_PER_BLOCK * RF_WARP_THREADS;
    uint32_t checksum = 0;
    for (uint64_t row = 0; row < RF_TILE_ROWS; row++) {
        const uint64_t first_word = (first_vector + row * RF_BLOCK_THREADS) * RF_VECTOR_WORDS;
        for (unsigned word = 0; word < RF_WARP_THREADS * RF_VECTOR_WORDS; word++) {
            float x = input(probe, 0, first_word + word);
            for (uint32_t step = 0; step < probe->job->fmas_per_element; step++)
                x = fmaf(x, scale, offset);
            checksum += bits_of(x);
        }
    }
    return checksum;
}

static uint32_t written(const struct rf_probe *probe, uint64_t word)
{
    (void)probe;
    return rf_written_word(word);
}

static uint32_t copied(const struct rf_probe *probe, uint64_t word)
{
    return bits_of(input(probe, 0, word));
}

static uint32_t triad(const struct rf_probe *probe, uint64_t word)
{
    return bits_of(fmaf(input(probe, 1, word), scale, input(probe, 0, word)));
}

static const struct stream_kernel {
    const char *name;
    enum rf_subtype subtype;
    unsigned inputs;
    unsigned outputs; /* with none, the result is a checksum per warp */
    unsigned fmas_per_element;
    double wanted_bytes; /* of all its arrays */
    rf_expected_word *expected;
} dram_kernels[] =
    {
        /* The longer a launch, the less its start and end weigh: 5 us are 0.4% of 4 GiB on H100. */
        {"dram_read", RF_DRAM_READ, 1, 0, 0, 0x1p34, warp_checksum},
        {"dram_write", RF_DRAM_WRITE, 0, 1, 0, 0x1p32, written},
        {"dram_copy", RF_DRAM_COPY, 1, 1, 0, 0x1p32, copied},
        {"dram_triad", RF_DRAM_TRIAD, 2, 1, 1, 0x1p32, triad},
},
  sweep_kernel = {"intensity_sweep", RF_NO_SUBTYPE, 1, 0, 0, 0x1p30, warp_checksum};

static enum rf_status choose_tiles(const struct rf_probe *probe, unsigned arrays, unsigned *tiles)
{
    /* Under this, what L2 keeps from one launch to the next could flatter the figure. */
    const double least_bytes = 8 * rf_gpu_card(probe->gpu)->device.l2_bytes;
    const struct stream_kernel *kernel = probe->job->definition;
    /* Half is left to any other process on the card. */
    const double wanted_bytes = fmin(kernel->wanted_bytes, probe->job->usable_bytes / 2);
    const double bytes = fmin(fmax(wanted_bytes, least_bytes), probe->job->usable_bytes);
    *tiles = (unsigned)(bytes / arrays / TILE_BYTES);
    if (bytes >= least_bytes && *tiles > 0)
        return RF_OK;
    return RF_FAIL(probe->err, RF_ERR_UNAVAILABLE,
                   "it needs %.0f MB of the card's memory, and %.0f MB can be used; stop the other "
                   "processes on the card",
                   least_bytes / 1e6, probe->job->usable_bytes / 1e6);
}

static enum rf_status run_stream(struct rf_probe *probe)
{
    const struct stream_kernel *kernel = probe->job->definition;
    const unsigned arrays = kernel->inputs + kernel->outputs;
    struct rf_stream_args args = {.scale = scale,
                                  .offset = offset,
                                  .fmas_per_element = probe->job->fmas_per_element,
                                  .sink_mask = UINT32_MAX};
    RF_TRY(rf_probe_load(probe, "stream", &args, &args.clock));
    RF_TRY(choose_tiles(probe, arrays, &probe->blocks));
    const size_t array_bytes = (size_t)probe->blocks * TILE_BYTES;
    for (unsigned i = 0; i < kernel->inputs; i++) {
        uint64_t *array = i == 0 ? &args.a : &args.b;
        RF_TRY(rf_probe_allocate(probe, array_bytes, array));
        RF_TRY(rf_probe_fill(probe, *array, array_bytes, RF_FORMAT_F32, i));
    }
    uint64_t *output = kernel->outputs ? &args.dst : &args.sink;
    const size_t output_bytes =
        kernel->outputs ? array_bytes : sizeof(uint32_t) * probe->blocks * WARPS_PER_BLOCK;
    RF_TRY(rf_probe_allocate(probe, output_bytes, output));
    if (probe->job->stage == RF_STAGE_TIME)
        RF_TRY(rf_probe_check_launch(probe, *output, output_bytes, kernel->expected));
    args.sink_mask = TIMED_SINK_WORDS - 1;

    probe->workload.known.bytes[RF_DRAM] = (double)array_bytes * arrays;
    probe->workload.known.ops[RF_FP32_VECTOR] = 2.0 *
                                                (kernel->fmas_per_element + args.fmas_per_element) *
                                                (double)array_bytes / sizeof(float);
    return rf_probe_measure(probe);
}

void rf_schedule_streams(struct rf_schedule *schedule)
{
    RF_EACH (kernel, dram_kernels, RF_COUNT(dram_kernels))
        rf_schedule_add(schedule, (struct rf_job){.rung = RF_RUNG_BANDWIDTH,
                                                  .path = RF_NO_PATH,
                                                  .level = RF_DRAM,
                                                  .subtype = kernel->subtype,
                                                  .run = run_stream,
                                                  .kernel = kernel->name,
                                                  .definition = kernel});
}

void rf_schedule_sweep(struct rf_schedule *schedule)
{
    struct rf_job job = {.rung = RF_RUNG_SWEEP,
                         .path = RF_FP32_VECTOR,
                         .level = RF_DRAM,
                         .run = run_stream,
                         .kernel = sweep_kernel.name,
                         .definition = &sweep_kernel};
    for (uint32_t fmas = 1; fmas <= MOST_SWEEP_FMAS && rf_schedule_wants(schedule, job.path);
         fmas *= 2) {
        job.fmas_per_element = fmas;
        RF_FORMAT(job.name, "sweep.%u", fmas);
        RF_FORMAT(job.shape_text, "%g op/byte", 2.0 * fmas / sizeof(float));
        rf_schedule_add(schedule, job);
    }
}
