/* NVTX, through NVIDIA's own header. */
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#if CUDA_VERSION >= 13000
#include <nvtx3/nvToolsExtPayload.h>
#else
#define nvtxRangePopPayload(domain, payloads, count) nvtxDomainRangePop(domain)
#endif
#include <pthread.h>
#include <stdio.h>

#include "program.h"

static void gemm(const char *name)
{
    launch((struct call){.name = name, .work = gemm_work(1, 2)});
}

static void *autograd(void *unused)
{
    pthread_setname_np(pthread_self(), "pt_autograd_0");
    use_device(0);
    gemm("gradient");
    return unused;
}

static void *loader(void *unused)
{
    use_device(0);
    gemm("decode");
    return unused;
}

static void on_thread(void *(*body)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

static void push_before_cuda(const char *unused)
{
    (void)unused;
    nvtxRangePushA("setup");
}

static void nested(const char *unused)
{
    (void)unused;
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    const nvtxEventAttributes_t attention = {.version = NVTX_VERSION,
                                             .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                             .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                             .message.registered =
                                                 nvtxDomainRegisterStringA(domain, "attention")};
    gemm("init");
    nvtxRangePop();
    for (int step = 0; step < 4; step++) {
        nvtxRangePushA("step");
        nvtxRangePushW(L"vorw\u00E4rts");
        gemm("gemm");
        nvtxDomainRangePushEx(domain, &attention);
        gemm("gemm");
        nvtxRangePop(); /* the other domain's range stays open */
        gemm("gemm");
        nvtxDomainRangePop(domain);
        nvtxRangePushA("backward");
        on_thread(autograd);
        on_thread(loader);
        nvtxRangePop();
        nvtxRangePop();
    }
    nvtxRangePop(); /* one too many */
    const nvtxRangeId_t evaluation = nvtxRangeStartA("evaluation");
    on_thread(loader);
    nvtxRangeEnd(evaluation);
    gemm("outside");
    wait_for_card();
}

static void numbered(const char *count)
{
    for (int step = 0; step < count_in(count, 10000); step++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", step);
        nvtxRangePushA(name);
        gemm("gemm");
        nvtxRangePop();
    }
    wait_for_card();
}

static void overlapping(const char *unused)
{
    (void)unused;
    nvtxDomainHandle_t nccl = nvtxDomainCreateA("NCCL");
    nvtxDomainRangePushEx(nccl, &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                                         .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE});
    nvtxRangePopPayload(nccl, NULL, 0);
    gemm("unranged");
    nvtxRangePushA("outer");
    const nvtxRangeId_t step = nvtxRangeStartA("step");
    gemm("inside");
    const nvtxRangeId_t other = nvtxRangeStartA("other");
    nvtxRangeEnd(step);
    gemm("after");
    nvtxRangeEnd(other);
    nvtxRangePop();
    wait_for_card();
}

static void arrows(const char *unused)
{
    (void)unused;
    nvtxRangePushA("loss > 1");
    gemm("outer");
    nvtxRangePushA("skip");
    gemm("inner");
    nvtxRangePop();
    nvtxRangePop();
    wait_for_card();
}

const struct scenario range_scenarios[] = {
    {"arrows", arrows, NULL},
    {"overlapping", overlapping, NULL},
    {"nested", nested, push_before_cuda},
    {"numbered", numbered, NULL},
    {0},
};
