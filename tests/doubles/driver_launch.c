/* libcuda: every launch call, stream capture and graphs. */
#include <stdlib.h>
#include <string.h>

#include "cuda/kernel_args.h"
#include "driver.h"
#include "twins.h"

#include <cupti.h>

struct node {
    struct sim_activity activity;
    struct sim_work work;
    struct rf_compare_args comparison; /* compare_words alone keeps its effect in a graph */
};

struct CUgraph_st {
    struct node *nodes;
    size_t count;
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
    uint32_t id;
};

static _Thread_local struct sim_work next_work;
static _Thread_local bool has_next_work;

void sim_next_work(struct sim_work work)
{
    next_work = work;
    has_next_work = true;
}

/* As when a kernel reads its problem's size from memory: the launches look alike, and are not. */
static void vary(struct sim_work *work)
{
    static unsigned launches;
    const double factor = 1 + (double)(sim_card_hash(launches++) % 3);
    double *amounts[] = {&work->ops,      &work->dram_read, &work->dram_written,
                         &work->l2_bytes, &work->l1_bytes,  &work->other_s};
    for (size_t i = 0; i < COUNT(amounts); i++)
        *amounts[i] *= factor;
}

/* Unless a test program says otherwise, each thread reads two floats, does one FMA and writes one
 * float. */
static struct sim_work work_of(unsigned blocks, unsigned threads)
{
    const double all = (double)blocks * threads;
    const unsigned warps_per_block = (threads + 31) / 32;
    struct sim_work work = has_next_work ? next_work
                                         : (struct sim_work){.type = "fp32",
                                                             .instruction = "fma",
                                                             .efficiency = 1,
                                                             .ops = 2 * all,
                                                             .dram_read = 8 * all,
                                                             .dram_written = 4 * all,
                                                             .l2_bytes = 12 * all,
                                                             .l1_bytes = 12 * all};
    if (sim_is("WORK", "varies"))
        vary(&work);
    work.blocks = blocks;
    work.warps = (double)blocks * warps_per_block;
    return work;
}

static void run_node(const struct node *node)
{
    static const char *const waiters[] = {"nccl", "DelayKernel", "block_stream"};
    for (size_t i = 0; sim_observer && i < COUNT(waiters); i++)
        SIM_REQUIRE(!strstr(node->activity.name, waiters[i]), "counting a kernel that waits: %s",
                    node->activity.name);
    if (sim_observer && sim_is("HANGS_WHEN_COUNTED", node->activity.name))
        sim_hang();
    const double start_s = sim_now_s();
    sim_memory_blur();
    void (*const observer)(const struct sim_work *, double) = sim_observer;
    if (observer && sim_is("UNCOUNTABLE", node->activity.name))
        sim_observer = NULL;
    sim_execute(node->work);
    if (observer)
        sim_observer = observer;
    sim_trace(node->activity, start_s);
}

static CUresult launch(const char *call, const cuLaunchKernel_params *p, CUstream null_stream)
{
    ENTER_CONTEXT_AS(call);
    const unsigned blocks = p->gridDimX * p->gridDimY * p->gridDimZ;
    const unsigned threads = p->blockDimX * p->blockDimY * p->blockDimZ;
    if (!p->f || blocks == 0 || threads == 0 || threads > 1024 || p->sharedMemBytes > 48 * 1024 ||
        (p->kernelParams && p->extra))
        return CUDA_ERROR_INVALID_VALUE;
    struct node node = {.activity = {.name = p->f->name,
                                     .grid = {p->gridDimX, p->gridDimY, p->gridDimZ},
                                     .block = {p->blockDimX, p->blockDimY, p->blockDimZ},
                                     .shared_bytes = p->sharedMemBytes},
                        .work = work_of(blocks, threads)};
    CUgraph graph = sim_choose_stream(p->hStream ? p->hStream : null_stream)->capture;
    const double start_s = sim_now_s();
    if (graph) {
        if (p->kernelParams && strcmp(p->f->name, "compare_words") == 0)
            node.comparison = *(const struct rf_compare_args *)p->kernelParams[0];
        graph->nodes = reallocarray(graph->nodes, graph->count + 1, sizeof node);
        SIM_REQUIRE(graph->nodes, "the doubles ran out of memory");
        graph->nodes[graph->count++] = node;
    } else if (sim_launch(p->f->name, blocks, threads, p->kernelParams)) {
        sim_trace(node.activity, start_s);
    } else {
        run_node(&node);
    }
    return CUDA_SUCCESS;
}

static const char *symbol_of(CUfunction function)
{
    return function && !sim_setting("NO_SYMBOL_NAMES") ? function->name : NULL;
}

#define DIMENSIONS                                                               \
    unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX, \
        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream
#define DIMENSIONS_FROM(prefix)                                                            \
    prefix gridDimX, prefix gridDimY, prefix gridDimZ, prefix blockDimX, prefix blockDimY, \
        prefix blockDimZ, prefix sharedMemBytes, prefix hStream

#define DEFINE_PLAIN(name, null_stream)                                              \
    CUresult name(CUfunction f, DIMENSIONS, void **kernelParams, void **extra)       \
    {                                                                                \
        const name##_params own = {f, DIMENSIONS_FROM(), kernelParams, extra};       \
        const cuLaunchKernel_params p = {f, DIMENSIONS_FROM(), kernelParams, extra}; \
        RETURN_TRACED(name, &own, symbol_of(f), launch(#name, &p, null_stream));     \
    }
DEFINE_PLAIN(cuLaunchKernel, CU_STREAM_LEGACY)
DEFINE_PLAIN(cuLaunchKernel_ptsz, CU_STREAM_PER_THREAD)

#define DEFINE_EXTENDED(name, null_stream)                                                       \
    CUresult name(const CUlaunchConfig *config, CUfunction f, void **kernelParams, void **extra) \
    {                                                                                            \
        const name##_params own = {config, f, kernelParams, extra};                              \
        const cuLaunchKernel_params p = {f, DIMENSIONS_FROM(config->), kernelParams, extra};     \
        RETURN_TRACED(name, &own, symbol_of(f), launch(#name, &p, null_stream));                 \
    }
DEFINE_EXTENDED(cuLaunchKernelEx, CU_STREAM_LEGACY)
DEFINE_EXTENDED(cuLaunchKernelEx_ptsz, CU_STREAM_PER_THREAD)

#define DEFINE_COOPERATIVE(name, null_stream)                                       \
    CUresult name(CUfunction f, DIMENSIONS, void **kernelParams)                    \
    {                                                                               \
        const name##_params own = {f, DIMENSIONS_FROM(), kernelParams};             \
        const cuLaunchKernel_params p = {f, DIMENSIONS_FROM(), kernelParams, NULL}; \
        RETURN_TRACED(name, &own, symbol_of(f), launch(#name, &p, null_stream));    \
    }
DEFINE_COOPERATIVE(cuLaunchCooperativeKernel, CU_STREAM_LEGACY)
DEFINE_COOPERATIVE(cuLaunchCooperativeKernel_ptsz, CU_STREAM_PER_THREAD)

static CUresult launch_on_each(const CUDA_LAUNCH_PARAMS *list, unsigned count)
{
    CUcontext before = sim_context();
    CUresult result = CUDA_SUCCESS;
    for (const CUDA_LAUNCH_PARAMS *l = list; l < list + count && result == CUDA_SUCCESS; l++) {
        const cuLaunchKernel_params p = {l->function, DIMENSIONS_FROM(l->), l->kernelParams, NULL};
        cuCtxSetCurrent(l->hStream->context);
        SIM_REQUIRE(!sim_observer, "counting a launch across cards");
        result = launch("cuLaunchCooperativeKernelMultiDevice", &p, NULL);
    }
    cuCtxSetCurrent(before);
    return result;
}

CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *launchParamsList,
                                              unsigned numDevices, unsigned flags)
{
    const cuLaunchCooperativeKernelMultiDevice_params own = {launchParamsList, numDevices, flags};
    RETURN_TRACED(cuLaunchCooperativeKernelMultiDevice, &own, NULL,
                  launch_on_each(launchParamsList, numDevices));
}

CUresult cuFuncSetBlockShape(CUfunction hfunc, int x, int y, int z)
{
    ENTER_CONTEXT();
    memcpy(hfunc->legacy_block, (int[]){x, y, z}, sizeof hfunc->legacy_block);
    return CUDA_SUCCESS;
}

static CUresult launch_legacy(const char *call, CUfunction f, int width, int height,
                              CUstream stream)
{
    SIM_REQUIRE(f, "no function");
    const unsigned *block = f->legacy_block;
    const cuLaunchKernel_params p = {
        f,   (unsigned)width, (unsigned)height, 1, block[0], block[1], block[2], 0, stream, NULL,
        NULL};
    return launch(call, &p, NULL);
}

CUresult cuLaunch(CUfunction f)
{
    const cuLaunch_params own = {f};
    RETURN_TRACED(cuLaunch, &own, symbol_of(f), launch_legacy(__func__, f, 1, 1, NULL));
}

CUresult cuLaunchGrid(CUfunction f, int grid_width, int grid_height)
{
    const cuLaunchGrid_params own = {f, grid_width, grid_height};
    RETURN_TRACED(cuLaunchGrid, &own, symbol_of(f),
                  launch_legacy(__func__, f, grid_width, grid_height, NULL));
}

CUresult cuLaunchGridAsync(CUfunction f, int grid_width, int grid_height, CUstream hStream)
{
    const cuLaunchGridAsync_params own = {f, grid_width, grid_height, hStream};
    RETURN_TRACED(cuLaunchGridAsync, &own, symbol_of(f),
                  launch_legacy(__func__, f, grid_width, grid_height, hStream));
}

static CUresult hold_stream(CUstream stream)
{
    ENTER_CONTEXT_AS("cuStreamWaitValue32_v2");
    sim_choose_stream(stream)->queue->awaits_peer = true;
    return CUDA_SUCCESS;
}

/* The value comes with sim_peer_arrives. */
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value, unsigned flags)
{
    const cuStreamWaitValue32_v2_params own = {stream, addr, value, flags};
    RETURN_TRACED(cuStreamWaitValue32_v2, &own, NULL, hold_stream(stream));
}

static CUresult begin_capture(CUstream stream)
{
    ENTER_CONTEXT_AS("cuStreamBeginCapture_v2");
    if (!stream || stream == CU_STREAM_LEGACY)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    SIM_REQUIRE(!sim_observer, "a capture begins during a count");
    sim_choose_stream(stream)->capture = sim_allocate(sizeof(struct CUgraph_st));
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    const cuStreamBeginCapture_v2_params own = {hStream, mode};
    RETURN_TRACED(cuStreamBeginCapture_v2, &own, NULL, begin_capture(hStream));
}

static CUresult end_capture(CUstream stream, CUgraph *graph)
{
    ENTER_CONTEXT_AS("cuStreamEndCapture");
    stream = sim_choose_stream(stream);
    *graph = stream->capture;
    stream->capture = NULL;
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_STATE;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    const cuStreamEndCapture_params own = {hStream, phGraph};
    RETURN_TRACED(cuStreamEndCapture, &own, NULL, end_capture(hStream, phGraph));
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    ENTER_CONTEXT();
    *captureStatus = sim_choose_stream(hStream)->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

/* The handle of the last destroyed one is used again, as an allocator would. */
static CUgraphExec spare_executable;

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    static uint32_t ids;
    (void)flags;
    ENTER_CONTEXT();
    CUgraphExec made = spare_executable ? spare_executable : sim_allocate(sizeof *made);
    spare_executable = NULL;
    *made = (struct CUgraphExec_st){
        {sim_allocate((hGraph->count + 1) * sizeof(struct node)), hGraph->count}, ++ids};
    for (size_t i = 0; i < hGraph->count; i++) {
        made->graph.nodes[i] = hGraph->nodes[i];
        made->graph.nodes[i].activity.graph = made->id;
        made->graph.nodes[i].activity.node = (uint32_t)i;
    }
    *phGraphExec = made;
    return CUDA_SUCCESS;
}

static CUresult update_executable(CUgraphExec executable, CUgraph graph)
{
    ENTER_CONTEXT_AS("cuGraphExecUpdate_v2");
    if (graph->count != executable->graph.count)
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    for (size_t i = 0; i < graph->count; i++) {
        executable->graph.nodes[i].activity.name = graph->nodes[i].activity.name;
        executable->graph.nodes[i].work = graph->nodes[i].work;
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph,
                           CUgraphExecUpdateResultInfo *resultInfo)
{
    const cuGraphExecUpdate_v2_params own = {hGraphExec, hGraph, resultInfo};
    RETURN_TRACED(cuGraphExecUpdate_v2, &own, NULL, update_executable(hGraphExec, hGraph));
}

uint32_t sim_graph_id(const void *executable)
{
    return ((const struct CUgraphExec_st *)executable)->id;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    free(hGraph->nodes);
    free(hGraph);
    return CUDA_SUCCESS;
}

static CUresult destroy_executable(CUgraphExec executable)
{
    SIM_LOCKED();
    free(executable->graph.nodes);
    free(spare_executable);
    spare_executable = executable;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    const cuGraphExecDestroy_params own = {hGraphExec};
    RETURN_TRACED(cuGraphExecDestroy, &own, NULL, destroy_executable(hGraphExec));
}

static void run_comparison(struct node *node)
{
    const struct sim_activity *a = &node->activity;
    const double start_s = sim_now_s();
    sim_launch(a->name, a->grid[0], a->block[0], (void *[]){&node->comparison});
    sim_trace(*a, start_s);
}

static CUresult launch_graph(CUgraphExec executable, CUstream stream)
{
    ENTER_CONTEXT_AS("cuGraphLaunch");
    SIM_REQUIRE(!sim_choose_stream(stream)->capture, "a graph in a graph is not simulated");
    SIM_REQUIRE(!sim_forbids_graphs, "a graph launch under user replay");
    for (size_t i = 0; i < executable->graph.count; i++) {
        struct node *node = &executable->graph.nodes[i];
        if (node->comparison.vector_count > 0)
            run_comparison(node);
        else
            run_node(node);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    const cuGraphLaunch_params own = {hGraphExec, hStream};
    RETURN_TRACED(cuGraphLaunch, &own, NULL, launch_graph(hGraphExec, hStream));
}

CUresult cuGraphLaunch_ptsz(CUgraphExec hGraphExec, CUstream hStream)
{
    const cuGraphLaunch_ptsz_params own = {hGraphExec, hStream};
    RETURN_TRACED(cuGraphLaunch_ptsz, &own, NULL,
                  launch_graph(hGraphExec, hStream ? hStream : CU_STREAM_PER_THREAD));
}
