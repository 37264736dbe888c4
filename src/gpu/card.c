#include "base/c_locale.h"
#include "gpu/blas.h"
#include "gpu/count_workload.h"
#include "gpu/driver.h"
#include "gpu/sensors.h"

static enum rf_status start_driver(struct rf_gpu *gpu, int *count, struct rf_error *err)
{
    RF_TRY(rf_driver_load(&gpu->driver, err));
    RF_TRY(RF_CUDA(gpu, err, cuInit, 0));
    RF_TRY(RF_CUDA(gpu, err, cuDriverGetVersion, &gpu->driver_version));
    if (gpu->driver_version / 1000 < CUDA_VERSION / 1000)
        return RF_FAIL(
            err, RF_ERR_GPU,
            "the driver is too old: it supports CUDA %d.%d, and this rafter was built with CUDA "
            "%d. Install driver %d or newer, or rebuild rafter with a toolkit as old as the driver",
            gpu->driver_version / 1000, gpu->driver_version % 1000 / 10, CUDA_VERSION / 1000,
            CUDA_VERSION >= 13000 ? 580 : 525);
    RF_TRY(RF_CUDA(gpu, err, cuDeviceGetCount, count));
    if (*count == 0)
        return rf_driver_check(&gpu->driver, CUDA_ERROR_NO_DEVICE, "cuDeviceGetCount", err);
    return RF_OK;
}

enum rf_status rf_card_count(int *count, struct rf_error *err)
{
    struct rf_gpu gpu = {0};
    return start_driver(&gpu, count, err);
}

static enum rf_status select_device(struct rf_gpu *gpu, int index, struct rf_error *err)
{
    int count = 0;
    RF_TRY(start_driver(gpu, &count, err));
    if (index < 0 || index >= count)
        return RF_FAIL(err, RF_ERR_INPUT, "there is no device %d; this machine has devices 0 to %d",
                       index, count - 1);
    RF_TRY(RF_CUDA(gpu, err, cuDeviceGet, &gpu->device, index));
    RF_TRY(rf_driver_describe(&gpu->driver, index, &gpu->card, err));
    gpu->sensors = rf_sensors_open(&gpu->card);
    rf_gpu_read_errors(gpu);
    return RF_OK;
}

static enum rf_status open_card(struct rf_gpu *gpu, int index, struct rf_error *err)
{
    RF_TRY(select_device(gpu, index, err));
    RF_TRY(RF_CUDA(gpu, err, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device));
    RF_TRY(RF_CUDA(gpu, err, cuCtxSetCurrent, gpu->context));
    /* A blocking stream, so that work which a callback puts on the default stream is timed too. */
    RF_TRY(RF_CUDA(gpu, err, cuStreamCreate, &gpu->stream, CU_STREAM_DEFAULT));

    size_t free_bytes = 0;
    size_t total_bytes = 0;
    RF_TRY(RF_CUDA(gpu, err, cuMemGetInfo, &free_bytes, &total_bytes));
    gpu->card.free_bytes = (double)free_bytes;
    return RF_OK;
}

enum rf_status rf_card_identify(int index, struct rf_card *out, struct rf_error *err)
{
    struct rf_gpu gpu = {.card = {.device = rf_device_unknown()}};
    const enum rf_status status = select_device(&gpu, index, err);
    gpu.card.device.other_processes = rf_sensors_process_count(gpu.sensors);
    rf_sensors_close(gpu.sensors);
    *out = gpu.card;
    return status;
}

enum rf_status rf_gpu_open(int index, struct rf_gpu **out, struct rf_error *err)
{
    RF_IN_C_LOCALE;
    *out = calloc(1, sizeof **out);
    RF_NEED_MEMORY(*out, err);
    const enum rf_status status = open_card(*out, index, err);
    if (status != RF_OK) {
        rf_gpu_close(*out);
        *out = NULL;
    }
    return status;
}

/* Results are ignored: nothing can be done about a failure to let go. */
void rf_gpu_close(struct rf_gpu *gpu)
{
    for (struct rf_gpu *next; gpu; gpu = next) {
        if (gpu->context)
            gpu->driver.cuCtxSetCurrent(gpu->context);
        rf_profiler_close(gpu->profiler);
        rf_blas_close(gpu->blas);
        rf_sensors_close(gpu->sensors);
        for (size_t i = 0; i < RF_MAX_MODULES; i++)
            if (gpu->modules[i])
                gpu->driver.cuModuleUnload(gpu->modules[i]);
        if (gpu->stream)
            gpu->driver.cuStreamDestroy(gpu->stream);
        if (gpu->context)
            gpu->driver.cuDevicePrimaryCtxRelease(gpu->device);
        next = gpu->other;
        free(gpu);
    }
}

void rf_gpu_read_errors(struct rf_gpu *gpu)
{
    rf_sensors_read_errors(gpu->sensors, &gpu->card.device);
}

const struct rf_card *rf_gpu_card(const struct rf_gpu *gpu)
{
    return &gpu->card;
}

enum rf_status rf_gpu_finish(struct rf_gpu *gpu, struct rf_error *err)
{
    return RF_CUDA(gpu, err, cuStreamSynchronize, gpu->stream);
}
