/* Copies between pinned host memory and the card. Each byte counts once. */
#include "bench/probe.h"
#include "bench/schedule.h"

enum { COPY_BYTES = 64 << 20, COPY_WORDS = COPY_BYTES / sizeof(uint32_t) };

struct copy {
    struct rf_probe *probe;
    uint64_t device;
    uint32_t *host;
};

static int launch_copy(void *stream, void *user)
{
    (void)stream;
    const struct copy *copy = user;
    struct rf_probe *probe = copy->probe;
    if (probe->job->level == RF_HOST_TO_DEVICE)
        return (int)rf_memory_upload(probe->gpu, copy->device, copy->host, COPY_BYTES, probe->err);
    return (int)rf_memory_download(probe->gpu, copy->host, copy->device, COPY_BYTES, probe->err);
}

static uint32_t host_word(const struct rf_probe *probe, uint64_t word)
{
    return ((const uint32_t *)probe->buffers.pinned)[word];
}

static enum rf_status run_copy(struct rf_probe *probe)
{
    struct copy copy = {.probe = probe};
    RF_TRY(rf_probe_allocate(probe, COPY_BYTES, &copy.device));
    RF_TRY(rf_buffers_pin(&probe->buffers, COPY_BYTES, probe->err));
    copy.host = probe->buffers.pinned;

    /* The two sides start different, and must be alike after one copy in either direction. */
    for (uint32_t word = 0; word < COPY_WORDS; word++)
        copy.host[word] = rf_written_word(word);
    RF_TRY(rf_probe_fill(probe, copy.device, COPY_BYTES, RF_FORMAT_S32, 0));
    RF_TRY((enum rf_status)launch_copy(NULL, &copy));
    RF_TRY(rf_gpu_finish(probe->gpu, probe->err));
    RF_TRY(rf_probe_check_words(probe, copy.device, COPY_WORDS, host_word));

    probe->workload.known.bytes[probe->job->level] = COPY_BYTES;
    probe->workload.launch = launch_copy;
    probe->workload.user = &copy;
    return rf_probe_measure(probe);
}

void rf_schedule_host_copies(struct rf_schedule *schedule)
{
    for (int level = RF_HOST_TO_DEVICE; level <= RF_DEVICE_TO_HOST; level++) {
        struct rf_job job = {.rung = RF_RUNG_BANDWIDTH,
                             .path = RF_NO_PATH,
                             .level = level,
                             .runs_alone = true,
                             .run = run_copy};
        RF_FORMAT(job.name, "copy.%s", rf_level_names[level]);
        rf_schedule_add(schedule, job);
    }
}
