/* A direct copy from one card's memory to another's. Each byte counts once. */
#include "bench/card_bench.h"
#include "bench/probe.h"

/* Most of a millisecond over NVLink. */
enum { COPY_BYTES = 256 << 20 };

struct copy {
    struct rf_probe from, to;
    uint64_t source, destination;
};

static int launch_copy(void *stream, void *user)
{
    (void)stream;
    const struct copy *copy = user;
    return (int)rf_peer_copy(copy->to.gpu, copy->destination, copy->from.gpu, copy->source,
                             COPY_BYTES, copy->from.err);
}

static uint32_t source_word(const struct rf_probe *probe, uint64_t word)
{
    return rf_random_word(rf_layout_of(RF_FORMAT_S32), rf_probe_seed(probe, 0), word);
}

/* The check comes after the timing, so that it judges the copies that were timed. */
static enum rf_status measure(struct copy *copy)
{
    struct rf_probe *from = &copy->from;
    struct rf_probe *to = &copy->to;
    RF_TRY(rf_peer_connect(from->gpu, to->gpu, from->err));
    RF_TRY(rf_peer_connect(to->gpu, from->gpu, from->err));
    RF_TRY(rf_gpu_use(to->gpu, to->err));
    RF_TRY(rf_probe_allocate(to, COPY_BYTES, &copy->destination));
    RF_TRY(rf_probe_poison(to, copy->destination, COPY_BYTES));
    RF_TRY(rf_gpu_finish(to->gpu, to->err));

    RF_TRY(rf_gpu_use(from->gpu, from->err));
    RF_TRY(rf_probe_allocate(from, COPY_BYTES, &copy->source));
    RF_TRY(rf_probe_fill(from, copy->source, COPY_BYTES, RF_FORMAT_S32, 0));
    from->workload.known.bytes[RF_PEER] = COPY_BYTES;
    from->workload.launch = launch_copy;
    from->workload.user = copy;
    RF_TRY(rf_probe_measure(from));

    RF_TRY(rf_gpu_use(to->gpu, to->err));
    return rf_probe_check_words(to, copy->destination, COPY_BYTES / sizeof(uint32_t), source_word);
}

static enum rf_status stand_on(const struct rf_probe *probe, int device, struct rf_probe *side)
{
    *side = *probe;
    RF_TRY(rf_gpu_reach(probe->gpu, device, &side->gpu, probe->err));
    side->buffers.gpu = side->gpu;
    return RF_OK;
}

static void let_go(struct rf_probe *side)
{
    if (rf_gpu_use(side->gpu, &(struct rf_error){0}) == RF_OK)
        rf_buffers_free(&side->buffers);
}

static enum rf_status run_peer_copy(struct rf_probe *probe)
{
    struct copy copy = {0};
    enum rf_status status = stand_on(probe, probe->job->from_device, &copy.from);
    if (status == RF_OK)
        status = stand_on(probe, probe->job->to_device, &copy.to);
    if (status == RF_OK) {
        status = measure(&copy);
        let_go(&copy.from);
        let_go(&copy.to);
        rf_peer_disconnect(copy.from.gpu, copy.to.gpu);
        rf_peer_disconnect(copy.to.gpu, copy.from.gpu);
    }
    rf_gpu_use(probe->gpu, &(struct rf_error){0});
    return status;
}

bool rf_peer_copy_plan(const struct rf_bench_options *options, int from, int to, struct rf_job *job)
{
    *job = (struct rf_job){.rung = RF_RUNG_BANDWIDTH,
                           .path = RF_NO_PATH,
                           .level = RF_PEER,
                           .run = run_peer_copy,
                           .from_device = from,
                           .to_device = to,
                           .stage = RF_STAGE_TIME,
                           .seed = options->seed,
                           .budget_s = 0.05};
    RF_FORMAT(job->name, "copy.peer.%d", to);
    return rf_schedule_selects(options, job->name);
}
