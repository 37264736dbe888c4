#include "inject/launch_call.h"

/* Each call's per-thread-stream twin has the same arguments in the same places. */
#define SHAPE_OF(p)                                                               \
    {                                                                             \
        0, {(p)->gridDimX, (p)->gridDimY, (p)->gridDimZ},                         \
            {(p)->blockDimX, (p)->blockDimY, (p)->blockDimZ}, (p)->sharedMemBytes \
    }

static struct rf_launch_call plain(const void *arguments)
{
    const cuLaunchKernel_params *p = arguments;
    return (struct rf_launch_call){.function = p->f,
                                   .stream = p->hStream,
                                   .shape = SHAPE_OF(p),
                                   .parameters = p->kernelParams,
                                   .extra = p->extra};
}

static struct rf_launch_call extended(const void *arguments)
{
    static const CUlaunchConfig none;
    const cuLaunchKernelEx_params *p = arguments;
    const CUlaunchConfig *config = p->config ? p->config : &none; /* the driver will refuse it */
    return (struct rf_launch_call){.function = p->f,
                                   .stream = config->hStream,
                                   .shape = SHAPE_OF(config),
                                   .parameters = p->kernelParams,
                                   .extra = p->extra};
}

static struct rf_launch_call cooperative(const void *arguments)
{
    const cuLaunchCooperativeKernel_params *p = arguments;
    return (struct rf_launch_call){.function = p->f,
                                   .stream = p->hStream,
                                   .shape = SHAPE_OF(p),
                                   .parameters = p->kernelParams};
}

static struct rf_launch_call multi_device(const void *arguments)
{
    const cuLaunchCooperativeKernelMultiDevice_params *p = arguments;
    return (struct rf_launch_call){.kind = RF_LAUNCH_MULTI_DEVICE, .kernels = p->numDevices};
}

static struct rf_launch_call graph(const void *arguments)
{
    const cuGraphLaunch_params *p = arguments;
    return (struct rf_launch_call){
        .kind = RF_LAUNCH_GRAPH, .graph = p->hGraph, .stream = p->hStream};
}

static struct rf_launch_call legacy(const void *arguments)
{
    const cuLaunch_params *p = arguments;
    return (struct rf_launch_call){.kind = RF_LAUNCH_LEGACY, .function = p->f};
}

static struct rf_launch_call legacy_async(const void *arguments)
{
    const cuLaunchGridAsync_params *p = arguments;
    return (struct rf_launch_call){
        .kind = RF_LAUNCH_LEGACY, .function = p->f, .stream = p->hStream};
}

#define CALL(name) [CUPTI_DRIVER_TRACE_CBID_##name]

static const struct {
    struct rf_launch_call (*decode)(const void *arguments);
    bool is_per_thread;
} calls[] = {
    CALL(cuLaunchKernel) = {plain, false},
    CALL(cuLaunchKernel_ptsz) = {plain, true},
    CALL(cuLaunchKernelEx) = {extended, false},
    CALL(cuLaunchKernelEx_ptsz) = {extended, true},
    CALL(cuLaunchCooperativeKernel) = {cooperative, false},
    CALL(cuLaunchCooperativeKernel_ptsz) = {cooperative, true},
    CALL(cuLaunchCooperativeKernelMultiDevice) = {multi_device, false},
    CALL(cuGraphLaunch) = {graph, false},
    CALL(cuGraphLaunch_ptsz) = {graph, true},
    CALL(cuLaunch) = {legacy, false},
    CALL(cuLaunchGrid) = {legacy, false},
    CALL(cuLaunchGridAsync) = {legacy_async, false},
};

bool rf_is_launch_call(CUpti_CallbackId call)
{
    return call < RF_COUNT(calls) && calls[call].decode;
}

struct rf_launch_call rf_launch_decode(CUpti_CallbackId call, const void *arguments)
{
    struct rf_launch_call launch = calls[call].decode(arguments);
    if (!launch.stream)
        launch.stream = calls[call].is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    if (launch.kind != RF_LAUNCH_MULTI_DEVICE)
        launch.kernels = 1;
    return launch;
}
