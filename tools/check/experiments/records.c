/* Tracing: how many kernel records come, and how long their kernels took. */
#include <pthread.h>
#include <stdlib.h>

#include "lab.h"

enum { BUFFER_BYTES = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lab_records gathered;
static const struct lab_calls *calls;

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

/* Every later version of the record begins as this one does. */
static void add_kernel(const CUpti_ActivityKernel9 *kernel)
{
    if (kernel->start == 0 || kernel->end < kernel->start)
        return;
    gathered.seconds += 1e-9 * (double)(kernel->end - kernel->start);
    if (kernel->graphNodeId != 0)
        gathered.graph_nodes++;
    else if (kernel->gridX == LAB_MARKED_BLOCKS)
        gathered.marked++;
    else
        gathered.kernels++;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t used_bytes)
{
    (void)context;
    (void)stream;
    (void)bytes;
    CUpti_Activity *record = NULL;
    pthread_mutex_lock(&lock);
    while (used_bytes > 0 &&
           calls->cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            add_kernel((const CUpti_ActivityKernel9 *)record);
    pthread_mutex_unlock(&lock);
    free(buffer);
}

enum rf_status lab_trace(struct lab *lab, bool is_on)
{
    if (!calls) {
        calls = &lab->calls;
        RF_TRY(LAB_CUPTI(lab, cuptiActivityRegisterCallbacks, give_buffer, take_buffer));
    }
    return is_on ? LAB_CUPTI(lab, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
                 : LAB_CUPTI(lab, cuptiActivityDisable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

enum rf_status lab_take_records(struct lab *lab, bool is_forced, struct lab_records *sum)
{
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    /* If it fails, the records are missing, which is what the experiments look for. */
    lab->calls.cuptiActivityFlushAll(is_forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    pthread_mutex_lock(&lock);
    sum->kernels += gathered.kernels;
    sum->graph_nodes += gathered.graph_nodes;
    sum->marked += gathered.marked;
    sum->seconds += gathered.seconds;
    gathered = (struct lab_records){0};
    pthread_mutex_unlock(&lock);
    return RF_OK;
}
