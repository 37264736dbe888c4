/* Direct copies between two cards that one process has open. */
#include "gpu/driver.h"
#include "gpu/memory.h"

enum rf_status rf_gpu_reach(struct rf_gpu *gpu, int index, struct rf_gpu **out,
                            struct rf_error *err)
{
    while (gpu->card.device.index != index) {
        if (!gpu->other)
            RF_TRY(rf_gpu_open(index, &gpu->other, err));
        gpu = gpu->other;
    }
    *out = gpu;
    return RF_OK;
}

enum rf_status rf_gpu_use(struct rf_gpu *gpu, struct rf_error *err)
{
    return RF_CUDA(gpu, err, cuCtxSetCurrent, gpu->context);
}

enum rf_status rf_peer_connect(struct rf_gpu *gpu, struct rf_gpu *peer, struct rf_error *err)
{
    int can_access = 0;
    RF_TRY(RF_CUDA(gpu, err, cuDeviceCanAccessPeer, &can_access, gpu->device, peer->device));
    RF_TRY(rf_gpu_use(gpu, err));
    const CUresult result = can_access ? gpu->driver.cuCtxEnablePeerAccess(peer->context, 0)
                                       : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (result == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED || result == CUDA_ERROR_TOO_MANY_PEERS)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE,
                       "the driver gives these cards no peer access; see `nvidia-smi topo -p2p r`");
    if (result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
        return RF_OK;
    return rf_driver_check(&gpu->driver, result, "cuCtxEnablePeerAccess", err);
}

void rf_peer_disconnect(struct rf_gpu *gpu, struct rf_gpu *peer)
{
    if (gpu->driver.cuCtxSetCurrent(gpu->context) == CUDA_SUCCESS)
        gpu->driver.cuCtxDisablePeerAccess(peer->context);
}

enum rf_status rf_peer_copy(struct rf_gpu *to, uint64_t to_address, struct rf_gpu *from,
                            uint64_t from_address, size_t bytes, struct rf_error *err)
{
    return RF_CUDA(from, err, cuMemcpyPeerAsync, to_address, to->context, from_address,
                   from->context, bytes, from->stream);
}
