/* The L2, L1 and shared-memory probes. */
#include "bench/probe.h"
#include "bench/schedule.h"
#include "cuda/kernel_args.h"

static uint32_t thread_checksum(const struct rf_probe *probe, uint64_t thread)
{
    const struct rf_cache_args *args = probe->args;
    uint32_t checksum = 0;
    for (uint32_t load = 0; load < args->trips * RF_CACHE_LOADS_PER_TRIP; load++) {
        const uint64_t vector = (thread + (uint64_t)load * args->hop_vectors) & args->vector_mask;
        for (unsigned word = 0; word < RF_VECTOR_WORDS; word++)
            checksum += rf_random_word(rf_layout_of(RF_FORMAT_F32), rf_probe_seed(probe, 0),
                                       vector * RF_VECTOR_WORDS + word);
    }
    return checksum;
}

/* Each half of a split L2 keeps its own copy of what its SMs read, so a third is what fits. */
static uint32_t l2_vectors(const struct rf_probe *probe)
{
    uint32_t vectors = RF_SHARED_VECTORS;
    while (2.0 * vectors * RF_VECTOR_BYTES <= rf_gpu_card(probe->gpu)->device.l2_bytes / 3)
        vectors *= 2;
    return vectors;
}

static enum rf_status run_cache(struct rf_probe *probe)
{
    const enum rf_level level = probe->job->level;
    struct rf_cache_args args = {.trips = 3};
    RF_TRY(rf_probe_load(probe, "cache", &args, &args.clock));
    const uint32_t threads = probe->blocks * RF_BLOCK_THREADS;
    const uint32_t vectors = level == RF_L2 ? l2_vectors(probe) : RF_SHARED_VECTORS;
    args.vector_mask = vectors - 1;
    args.hop_vectors = level == RF_L2 ? threads : RF_BLOCK_THREADS;
    RF_TRY(rf_probe_allocate(probe, (size_t)vectors * RF_VECTOR_BYTES, &args.src));
    RF_TRY(rf_probe_fill(probe, args.src, (size_t)vectors * RF_VECTOR_BYTES, RF_FORMAT_F32, 0));
    RF_TRY(rf_probe_allocate(probe, threads * sizeof(uint32_t), &args.sink));
    if (probe->job->stage == RF_STAGE_TIME)
        RF_TRY(
            rf_probe_check_launch(probe, args.sink, threads * sizeof(uint32_t), thread_checksum));

    RF_TRY(rf_probe_tune_trips(probe, &args.trips));
    probe->workload.known.ops[RF_FP32_VECTOR] = 0;
    probe->workload.known.bytes[level] =
        (double)threads * args.trips * RF_CACHE_LOADS_PER_TRIP * RF_VECTOR_BYTES;
    return rf_probe_measure(probe);
}

void rf_schedule_caches(struct rf_schedule *schedule)
{
    static const char *const kernels[] = {
        [RF_L2] = "l2_read", [RF_L1] = "l1_read", [RF_SHARED] = "shared_read"};
    for (int level = RF_L2; level <= RF_SHARED; level++)
        rf_schedule_add(schedule, (struct rf_job){.rung = RF_RUNG_BANDWIDTH,
                                                  .path = RF_NO_PATH,
                                                  .level = level,
                                                  .run = run_cache,
                                                  .kernel = kernels[level]});
}
