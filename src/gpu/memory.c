#include "gpu/memory.h"

#include "gpu/driver.h"
#include "gpu/sensors.h"

static enum rf_status unavailable_if_full(enum rf_status status, const struct rf_error *err)
{
    return status != RF_OK && err->vendor_code == CUDA_ERROR_OUT_OF_MEMORY ? RF_ERR_UNAVAILABLE
                                                                           : status;
}

enum rf_status rf_buffers_add(struct rf_buffers *buffers, size_t bytes, uint64_t *address,
                              struct rf_error *err)
{
    if (buffers->device_count == RF_MAX_BUFFERS)
        return RF_FAIL(err, RF_ERR_SYSTEM, "a probe asked for more than %d buffers",
                       RF_MAX_BUFFERS);
    CUdeviceptr pointer = 0;
    RF_TRY(unavailable_if_full(RF_CUDA(buffers->gpu, err, cuMemAlloc, &pointer, bytes), err));
    *address = buffers->device[buffers->device_count++] = pointer;
    return RF_OK;
}

/* False, and the thread stays where it is, if none of the card's processors is allowed to it. */
static bool move_near_card(const struct rf_gpu *gpu, cpu_set_t *before)
{
    cpu_set_t near;
    if (!rf_sensors_near_cpus(gpu->sensors, &near) ||
        sched_getaffinity(0, sizeof *before, before) != 0)
        return false;
    CPU_AND(&near, &near, before);
    return sched_setaffinity(0, sizeof near, &near) == 0;
}

/* Pages come from the socket that this thread runs on, and copies from another one are slower. */
enum rf_status rf_buffers_pin(struct rf_buffers *buffers, size_t bytes, struct rf_error *err)
{
    cpu_set_t before;
    const bool has_moved = move_near_card(buffers->gpu, &before);
    const enum rf_status status =
        RF_CUDA(buffers->gpu, err, cuMemAllocHost, &buffers->pinned, bytes);
    if (has_moved)
        sched_setaffinity(0, sizeof before, &before);
    return unavailable_if_full(status, err);
}

void rf_buffers_free(struct rf_buffers *buffers)
{
    const struct rf_driver *driver = &buffers->gpu->driver;
    /* After a failure, work may still be queued. */
    driver->cuStreamSynchronize(buffers->gpu->stream);
    while (buffers->device_count > 0)
        driver->cuMemFree(buffers->device[--buffers->device_count]);
    if (buffers->pinned)
        driver->cuMemFreeHost(buffers->pinned);
    buffers->pinned = NULL;
}

enum rf_status rf_memory_set(struct rf_gpu *gpu, uint64_t address, uint32_t word, size_t bytes,
                             struct rf_error *err)
{
    return RF_CUDA(gpu, err, cuMemsetD32Async, address, word, bytes / sizeof word, gpu->stream);
}

enum rf_status rf_memory_upload(struct rf_gpu *gpu, uint64_t address, const void *host,
                                size_t bytes, struct rf_error *err)
{
    return RF_CUDA(gpu, err, cuMemcpyHtoDAsync, address, host, bytes, gpu->stream);
}

enum rf_status rf_memory_download(struct rf_gpu *gpu, void *host, uint64_t address, size_t bytes,
                                  struct rf_error *err)
{
    return RF_CUDA(gpu, err, cuMemcpyDtoHAsync, host, address, bytes, gpu->stream);
}

enum rf_status rf_memory_read(struct rf_gpu *gpu, void *host, uint64_t address, size_t bytes,
                              struct rf_error *err)
{
    RF_TRY(rf_memory_download(gpu, host, address, bytes, err));
    return rf_gpu_finish(gpu, err);
}
