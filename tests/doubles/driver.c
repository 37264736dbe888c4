/* libcuda: devices and contexts. Only the versioned names exist, so binding an old ABI by mistake
 * fails. */
#include "driver.h"

#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONTEXTS = 64 };

_Atomic int sim_live_handles;
static bool is_initialized;
static struct CUctx_st contexts[MOST_CONTEXTS]; /* the primary ones first */
static uint32_t contexts_made;
static _Thread_local CUcontext current;
static _Thread_local uint32_t correlation;
static CUresult sticky;

#define ENTER_DEVICE(device)                                                                      \
    do {                                                                                          \
        SIM_REQUIRE(is_initialized, "%s before cuInit", __func__);                                \
        SIM_REQUIRE((device) >= 0 && (device) < sim_number("DEVICES", 1), "%s on no such device", \
                    __func__);                                                                    \
        sim_use_device(device);                                                                   \
        SIM_MAY_FAIL(CUDA_ERROR_UNKNOWN);                                                         \
    } while (0)

void sim_require_context(const void *context)
{
    SIM_LOCKED();
    SIM_REQUIRE(current && current->retains > 0, "no context is current");
    SIM_REQUIRE(!context || context == current, "a context that is not the current one");
    sim_use_device(current->device);
}

bool sim_has_context(void)
{
    return contexts[sim_device()].retains > 0;
}

int sim_sticky_error(void)
{
    return (int)sticky;
}

CUresult sim_enter(const char *call)
{
    sim_require_context(NULL);
    if (sticky != CUDA_SUCCESS)
        return sticky;
    const CUresult result = sim_fault(call, CUDA_ERROR_LAUNCH_FAILED);
    if (result == CUDA_ERROR_LAUNCH_FAILED || result == CUDA_ERROR_ILLEGAL_ADDRESS ||
        result == CUDA_ERROR_ILLEGAL_INSTRUCTION)
        sticky = result;
    return result;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    static const char *const names[CUDA_ERROR_UNKNOWN + 1] = {
        [CUDA_ERROR_OUT_OF_MEMORY] = "CUDA_ERROR_OUT_OF_MEMORY",
        [CUDA_ERROR_NO_DEVICE] = "CUDA_ERROR_NO_DEVICE",
        [CUDA_ERROR_ILLEGAL_ADDRESS] = "CUDA_ERROR_ILLEGAL_ADDRESS",
        [CUDA_ERROR_LAUNCH_FAILED] = "CUDA_ERROR_LAUNCH_FAILED",
        [CUDA_ERROR_UNKNOWN] = "CUDA_ERROR_UNKNOWN",
    };
    *pStr = error <= CUDA_ERROR_UNKNOWN ? names[error] : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Twice, since a tool must guard against that. */
static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (!path || sim_is_injected)
        return;
    sim_is_injected = true;
    int (*initialize)(void) = (int (*)(void))sim_real(path, "InitializeInjection");
    SIM_REQUIRE(initialize() == 1 && initialize() == 1, "InitializeInjection must return 1");
}

CUresult cuInit(unsigned Flags)
{
    SIM_REQUIRE(Flags == 0, "cuInit's flags must be 0");
    SIM_MAY_FAIL(CUDA_ERROR_UNKNOWN);
    sim_card();
    inject();
    is_initialized = sim_number("DEVICES", 1) > 0;
    return is_initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    SIM_MAY_FAIL(CUDA_ERROR_UNKNOWN);
    *driverVersion = (int)sim_number("DRIVER_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER_DEVICE(0);
    *count = (int)sim_number("DEVICES", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER_DEVICE(ordinal);
    *device = ordinal;
    return sim_is("DEAD", "nameless") ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER_DEVICE(dev);
    snprintf(name, (size_t)len, "%s", sim_card()->name);
    return CUDA_SUCCESS;
}

/* Without the older form, which cannot tell MIG slices apart, so binding that would fail. */
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    ENTER_DEVICE(dev);
    memset(uuid->bytes, 0xD0 + dev, sizeof uuid->bytes);
    const uint64_t hash = sim_card_hash(0);
    if (sim_setting("HOST"))
        memcpy(uuid->bytes, &hash, sizeof hash);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    ENTER_DEVICE(dev);
    snprintf(pciBusId, (size_t)len, "0000:%02X:00.0", 0x18 + dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER_DEVICE(dev);
    *bytes = (size_t)sim_card()->memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER_DEVICE(dev);
    const struct sim_card *card = sim_card();
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = card->sm_version / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = card->sm_version % 10,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = card->sms,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = (int)card->l2_bytes,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = card->bus_bits,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = (int)(card->memory_hz / 1e3),
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = (int)(card->boost_hz / 1e3),
    };
    *pi = values[attrib];
    return CUDA_SUCCESS;
}

static CUresult retain(CUcontext context, CUdevice device, CUcontext *out)
{
    bool is_new;
    {
        SIM_LOCKED();
        is_new = context->retains++ == 0;
        if (is_new)
            *context = (struct CUctx_st){.retains = 1, .device = device, .id = ++contexts_made};
    }
    *out = context;
    if (is_new && sim_is_injected)
        sim_log("the program has a context");
    if (is_new && sim_tracer.on_context)
        sim_tracer.on_context(context, false);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER_DEVICE(dev);
    const cuDevicePrimaryCtxRetain_params arguments = {pctx, dev};
    RETURN_TRACED(cuDevicePrimaryCtxRetain, &arguments, NULL,
                  sim_setting("DEAD") ? CUDA_ERROR_UNKNOWN : retain(&contexts[dev], dev, pctx));
}

CUresult cuCtxCreate_v4(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags,
                        CUdevice dev)
{
    static _Atomic int next = SIM_MOST_DEVICES;
    (void)ctxCreateParams;
    (void)flags;
    ENTER_DEVICE(dev);
    const int slot = next++;
    SIM_REQUIRE(slot < MOST_CONTEXTS, "more contexts than the double holds");
    current = &contexts[slot];
    return retain(current, dev, pctx);
}

CUresult cuCtxDestroy(CUcontext ctx)
{
    SIM_REQUIRE(ctx->retains > 0, "releasing a context that is not retained");
    if (ctx->retains == 1) {
        sim_finish_context(ctx);
        if (sim_tracer.on_context)
            sim_tracer.on_context(ctx, true);
    }
    SIM_LOCKED();
    ctx->retains--;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER_DEVICE(dev);
    cuCtxDestroy(&contexts[dev]);
    for (size_t i = 0; i < SIM_MOST_DEVICES; i++)
        if (contexts[i].retains > 0 || sim_is_injected)
            return CUDA_SUCCESS;
    const size_t allocations = sim_memory_release();
    SIM_REQUIRE(sim_has_faulted() || (allocations == 0 && sim_live_handles == 0),
                "%zu allocations and %d handles outlive their context", allocations,
                sim_live_handles);
    sim_log("card_seconds %f", sim_now_s());
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    SIM_LOCKED();
    SIM_REQUIRE(!ctx || ctx->retains > 0, "no such context");
    current = ctx;
    if (ctx) {
        sim_use_queue(&ctx->queue);
        sim_use_device(ctx->device);
    }
    SIM_MAY_FAIL(CUDA_ERROR_UNKNOWN);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER_CONTEXT();
    *device = current->device;
    return CUDA_SUCCESS;
}

CUcontext sim_context(void)
{
    return current;
}

struct sim_call sim_call_begin(uint32_t id, const void *arguments, const char *symbol)
{
    static uint32_t calls;
    struct sim_call call = {.id = id, .arguments = arguments, .symbol = symbol, .context = current};
    {
        SIM_LOCKED();
        sim_host_enters();
        call.context_id = current ? current->id : 0;
        call.correlation = ++calls;
    }
    if (sim_tracer.on_call)
        sim_tracer.on_call(&call, false);
    correlation = call.correlation;
    return call;
}

CUresult sim_call_end(struct sim_call *call, CUresult result)
{
    call->result = (int)result;
    if (sim_tracer.on_call)
        sim_tracer.on_call(call, true);
    SIM_LOCKED();
    sim_host_leaves();
    return result;
}

void sim_trace(struct sim_activity activity, double start_s)
{
    activity.start_s = start_s;
    activity.end_s = sim_now_s();
    activity.device = (uint32_t)current->device;
    activity.context_id = current->id;
    activity.correlation = correlation;
    if (sim_tracer.on_activity)
        sim_tracer.on_activity(&activity);
}
