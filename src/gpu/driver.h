/* The CUDA driver API, and the open card behind struct rf_gpu.  */
#pragma once

#include <cuda.h>

#include "gpu/card.h"
#include "gpu/find_library.h"

/* clang-format off */
#define RF_DRIVER_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetUuid_v2) \
    X(cuDeviceGetAttribute) X(cuDeviceGetPCIBusId) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) \
    X(cuCtxSynchronize) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventQuery) \
    X(cuDeviceCanAccessPeer) X(cuCtxEnablePeerAccess) X(cuCtxDisablePeerAccess) \
    X(cuMemcpyPeerAsync) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemsetD32Async) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetAttribute) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel)
/* clang-format on */

struct rf_driver {
    RF_DRIVER_CALLS(RF_DECLARE_CALL)
    RF_DECLARE_CALL(cuEventElapsedTime)
};

enum { RF_MAX_MODULES = 8 };

struct rf_gpu {
    struct rf_driver driver;
    int driver_version;
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUmodule modules[RF_MAX_MODULES]; /* by position in rf_kernel_images; loaded on first use */
    struct rf_card card;
    struct rf_sensors *sensors;   /* NULL without NVML */
    struct rf_blas *blas;         /* NULL until the first GEMM */
    struct rf_profiler *profiler; /* NULL until the first count */
    struct rf_gpu *other;         /* a list of the cards opened for peer copies */
};

enum rf_status rf_driver_load(struct rf_driver *driver, struct rf_error *err);

/* Fills the card's device and CUDA version, as far as it gets. */
enum rf_status rf_driver_describe(const struct rf_driver *driver, int index, struct rf_card *card,
                                  struct rf_error *err);

/* The loaded driver, for callers with a table of their own. */
enum rf_status rf_driver_bind(const struct rf_symbol *table, void *calls, struct rf_error *err);

/* Turns a driver result into a status, with a message that names the call and the remedy. */
enum rf_status rf_driver_check(const struct rf_driver *driver, CUresult result, const char *call,
                               struct rf_error *err);

/* Waits for all work in the current context, on whichever stream. */
enum rf_status rf_driver_finish(const struct rf_driver *driver, struct rf_error *err);

#define RF_CUDA(gpu, err, call, ...) \
    rf_driver_check(&(gpu)->driver, (gpu)->driver.call(__VA_ARGS__), #call, err)
