#include "gpu/kernels.h"

#include "base/embedded.h"
#include "cuda/kernel_args.h"
#include "gpu/driver.h"

extern const struct rf_embedded rf_kernel_images[];

static enum rf_status load_module(struct rf_gpu *gpu, const char *image, CUmodule *out,
                                  struct rf_error *err)
{
    for (size_t i = 0; i < RF_MAX_MODULES && rf_kernel_images[i].name; i++) {
        if (strcmp(rf_kernel_images[i].name, image) != 0)
            continue;
        *out = gpu->modules[i];
        if (!*out)
            RF_TRY(RF_CUDA(gpu, err, cuModuleLoadData, out, rf_kernel_images[i].begin));
        gpu->modules[i] = *out;
        return RF_OK;
    }
    return RF_FAIL(err, RF_ERR_SYSTEM, "this build has no %s kernels", image);
}

enum rf_status rf_function_load(struct rf_gpu *gpu, const char *image, const char *name,
                                struct rf_function *out, struct rf_error *err)
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    RF_TRY(load_module(gpu, image, &module, err));
    const enum rf_status status = RF_CUDA(gpu, err, cuModuleGetFunction, &function, module, name);
    if (status != RF_OK && err->vendor_code == CUDA_ERROR_NOT_FOUND)
        return RF_FAIL(
            err, RF_ERR_UNAVAILABLE,
            "this build has no such kernel for this card; rebuild with a newer CUDA compiler");
    RF_TRY(status);

    int blocks_per_sm = 0;
    RF_TRY(RF_CUDA(gpu, err, cuFuncGetAttribute, &out->registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                   function));
    RF_TRY(RF_CUDA(gpu, err, cuFuncGetAttribute, &out->shared_bytes,
                   CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    RF_TRY(RF_CUDA(gpu, err, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks_per_sm, function,
                   RF_BLOCK_THREADS, 0));
    if (blocks_per_sm < 1)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE, "a block of %s does not fit on this card's SMs",
                       name);
    out->handle = function;
    out->wave_blocks = (unsigned)(blocks_per_sm * gpu->card.device.sms);
    return RF_OK;
}

enum rf_status rf_function_launch(struct rf_gpu *gpu, const struct rf_function *function,
                                  unsigned blocks, void *args, struct rf_error *err)
{
    void *parameters[] = {args};
    return RF_CUDA(gpu, err, cuLaunchKernel, function->handle, blocks, 1, 1, RF_BLOCK_THREADS, 1, 1,
                   0, gpu->stream, parameters, NULL);
}
