/* CUPTI's activity API. Each thread fills a buffer of its own, a worker thread hands over the full
 * ones, and records are read last first, since nothing promises an order. */
#include <cupti_activity.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cupti.h"

union record {
#if CUDA_VERSION >= 13000
    CUpti_ActivityKernel10 kernel;
    CUpti_ActivityMemcpy6 copy;
#else
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
#endif
    CUpti_ActivityMemset4 fill;
};

struct buffer {
    union record *records;
    size_t bytes, count;
    double ends_s;
    pthread_t thread;
    bool is_full;
    unsigned flushes; /* since its last record */
    struct buffer *next;
};

bool sim_has_counted;
bool sim_profiler_is_enabled;

static struct {
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
    bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
    struct buffer *buffers;
    size_t seen, dropped;
    _Atomic uint64_t epoch_ns;
    _Atomic bool has_other_clock;
    sem_t filled;
    pthread_mutex_t delivering;
} tracing = {.delivering = PTHREAD_MUTEX_INITIALIZER};

static uint64_t timestamp_of(double time_s)
{
    return tracing.epoch_ns + (uint64_t)llround(time_s * 1e9);
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    *timestamp = timestamp_of(sim_host_s());
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    tracing.epoch_ns = funcTimestamp();
    tracing.has_other_clock = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphExecId(CUgraphExec graphExec, uint32_t *pId)
{
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    *pId = sim_graph_id(graphExec);
    return CUPTI_SUCCESS;
}

static void blank_incomplete_records(const struct buffer *buffer)
{
    const uint64_t now_ns = timestamp_of(sim_host_s());
    for (union record *r = buffer->records; r < buffer->records + buffer->count; r++)
        if (r->kernel.end > now_ns)
            r->kernel.start = r->kernel.end = 0; /* in the same place in all three kinds */
}

/* CUPTI may finish a record some time after its kernel, and withholds the whole buffer till then.
 */
static bool is_late(const struct buffer *buffer)
{
    return sim_is("RECORDS", "late") && buffer->flushes <= sim_number("LATE_FLUSHES", 2);
}

static void note_flush(void)
{
    SIM_LOCKED();
    for (struct buffer *buffer = tracing.buffers; buffer; buffer = buffer->next)
        buffer->flushes++;
}

enum urgency { FULL, COMPLETE, ALL };

static struct buffer *take_buffer(enum urgency urgency, CUpti_BuffersCallbackCompleteFunc *to)
{
    SIM_LOCKED();
    *to = tracing.complete;
    for (struct buffer **link = &tracing.buffers; *link; link = &(*link)->next) {
        struct buffer *buffer = *link;
        const bool is_complete = buffer->ends_s <= sim_host_s() && !is_late(buffer);
        if (!buffer->is_full && urgency < (is_complete ? COMPLETE : ALL))
            continue;
        blank_incomplete_records(buffer);
        *link = buffer->next;
        return buffer;
    }
    return NULL;
}

static void deliver(enum urgency urgency)
{
    CUpti_BuffersCallbackCompleteFunc complete;
    pthread_mutex_lock(&tracing.delivering);
    for (struct buffer *buffer; (buffer = take_buffer(urgency, &complete)); free(buffer))
        complete(NULL, 0, (uint8_t *)buffer->records, buffer->bytes,
                 buffer->count * sizeof(union record));
    pthread_mutex_unlock(&tracing.delivering);
}

static void *work(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    while (sem_wait(&tracing.filled) == 0)
        deliver(FULL);
    return unused;
}

static struct buffer *buffer_of_thread(void)
{
    struct buffer **link = &tracing.buffers;
    for (; *link; link = &(*link)->next)
        if (!(*link)->is_full && pthread_equal((*link)->thread, pthread_self()))
            return *link;
    uint8_t *bytes = NULL;
    size_t size = 0;
    size_t most_records = 0;
    tracing.request(&bytes, &size, &most_records);
    if (!bytes)
        return NULL;
    SIM_REQUIRE((uintptr_t)bytes % 8 == 0 && size >= sizeof(union record), "a bad buffer");
    *link = sim_allocate(sizeof **link);
    **link = (struct buffer){(union record *)bytes, size, .thread = pthread_self()};
    return *link;
}

static uint32_t correlation_of(const struct sim_activity *a)
{
    const bool is_wrong = sim_is("CORRELATION", "other") ||
                          (a->graph && sim_has_counted && sim_is("CORRELATION", "wrong-in-graphs"));
    return a->correlation + (is_wrong ? 1U << 30 : 0);
}

static union record record_of(const struct sim_activity *a, CUpti_ActivityKind kind)
{
    const uint64_t start = timestamp_of(a->start_s);
    const uint64_t end = timestamp_of(a->end_s);
    if (a->kind == SIM_COPY)
        return (union record){.copy = {kind, .start = start, .end = end, .deviceId = a->device}};
    if (a->kind == SIM_FILL)
        return (union record){.fill = {kind, .start = start, .end = end, .deviceId = a->device}};
    return (union record){
        .kernel = {kind, .registersPerThread = SIM_REGISTERS, .start = start, .end = end,
                   .deviceId = a->device, .contextId = a->context_id, .gridX = (int)a->grid[0],
                   .gridY = (int)a->grid[1], .gridZ = (int)a->grid[2], .blockX = (int)a->block[0],
                   .blockY = (int)a->block[1], .blockZ = (int)a->block[2],
                   .staticSharedMemory = SIM_STATIC_SHARED_BYTES,
                   .dynamicSharedMemory = (int)a->shared_bytes, .correlationId = correlation_of(a),
                   .name = a->name, .graphId = a->graph,
                   .graphNodeId = (uint64_t)a->graph << 32 | a->node}};
}

static void on_activity(const struct sim_activity *activity)
{
    static const CUpti_ActivityKind kinds[] = {
        [SIM_KERNEL] = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        [SIM_COPY] = CUPTI_ACTIVITY_KIND_MEMCPY,
        [SIM_FILL] = CUPTI_ACTIVITY_KIND_MEMSET,
    };
    if (!tracing.is_enabled[kinds[activity->kind]] ||
        (sim_has_counted && sim_is("RECORDS", "end-with-a-count")) ||
        (sim_profiler_is_enabled && sim_is("RECORDS", "lost-while-enabled")))
        return;
    const bool is_dropped = ++tracing.seen % 10 == 0 && sim_is("RECORDS", "dropped");
    struct buffer *buffer = is_dropped ? NULL : buffer_of_thread();
    if (!buffer) {
        tracing.dropped++;
        return;
    }
    union record *record = &buffer->records[buffer->count++];
    *record = record_of(activity, kinds[activity->kind]);
    if (activity->node > 0 && sim_is("RECORDS", "timeless-nodes"))
        record->kernel.start = record->kernel.end = 0;
    buffer->flushes = 0;
    buffer->ends_s = fmax(buffer->ends_s, activity->end_s);
    buffer->is_full = (buffer->count + 1) * sizeof(union record) > buffer->bytes;
    if (buffer->is_full) {
        sim_host_reaches(buffer->ends_s); /* the host cannot run ahead of the card for ever */
        sem_post(&tracing.filled);
    }
}

__attribute__((constructor)) static void watch_card(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    tracing.epoch_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    sem_init(&tracing.filled, 0, 0);
    sim_tracer.on_activity = on_activity;
}

/* A second client takes over, and is even given the first one's buffers. */
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    SIM_LOCKED();
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    pthread_t worker;
    if (!tracing.request && pthread_create(&worker, NULL, work, NULL) == 0)
        pthread_detach(worker);
    tracing.request = funcBufferRequested;
    tracing.complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    SIM_LOCKED();
    SIM_REQUIRE(tracing.request, "activities need buffer callbacks");
    SIM_REQUIRE(kind != CUPTI_ACTIVITY_KIND_KERNEL, "serial tracing mistimes graphs");
    SIM_REQUIRE(!sim_observer || sim_has_faulted(), "tracing during a count");
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    tracing.is_enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    SIM_LOCKED();
    SIM_REQUIRE(kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !sim_is("CUPTI_VERSION", "130000"),
                "this version may deadlock here");
    tracing.is_enabled[kind] = false;
    return CUPTI_SUCCESS;
}

bool sim_traces_kernels(void)
{
    SIM_LOCKED();
    return tracing.is_enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

void sim_stop_tracing(void)
{
    memset(tracing.is_enabled, 0, sizeof tracing.is_enabled);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    if (tracing.has_other_clock)
        sim_log("flushed on another clock");
    note_flush();
    deliver(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? ALL : COMPLETE);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *after = *record ? (uint8_t *)*record : buffer + validBufferSizeBytes;
    if (after == buffer)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)(after - sizeof(union record));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    SIM_LOCKED();
    SIM_REQUIRE(!context && streamId == 0, "there is only the global queue");
    SIM_MAY_FAIL(CUPTI_ERROR_UNKNOWN);
    *dropped = tracing.dropped;
    tracing.dropped = 0;
    return CUPTI_SUCCESS;
}
