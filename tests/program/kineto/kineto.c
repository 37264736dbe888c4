/* Uses CUPTI as the Kineto of PyTorch 2.11 does: it is linked with it, subscribes when its profiler
 * starts, records nothing of the GPU if that is refused, and discards buffers that are not its own.
 */
#include "kineto.h"

#include <cupti.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 16 };

static _Atomic int kernels;

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *bytes = BUFFER_BYTES;
    *buffer = malloc(*bytes);
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t used_bytes)
{
    (void)context;
    (void)stream;
    CUpti_Activity *record = NULL;
    while (bytes == BUFFER_BYTES &&
           cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    free(buffer);
}

static uint64_t cycles(void)
{
    return 1ULL << 50;
}

static void ignore_callback(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *data)
{
    (void)user;
    (void)domain;
    (void)id;
    (void)data;
}

int kineto_subscribe(void)
{
    CUpti_SubscriberHandle subscriber;
    return (int)cuptiSubscribe(&subscriber, ignore_callback, NULL);
}

void kineto_start(bool sets_clock)
{
    if (sets_clock)
        cuptiActivityRegisterTimestampCallback(cycles);
    cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

int kineto_stop(bool tears_down)
{
    cuptiActivityFlushAll(0);
    if (tears_down)
        cuptiFinalize();
    return kernels;
}
