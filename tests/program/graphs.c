/* Stream capture, and graphs. */
#include <unistd.h>

#include "doubles/twins.h"
#include "program.h"

static CUgraphExec capture(CUstream stream, struct call *calls, size_t count)
{
    CUgraph graph;
    CUgraphExec executable;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (size_t i = 0; i < count; i++) {
        calls[i].stream = calls[i].stream ? calls[i].stream : stream;
        launch(calls[i]);
    }
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiate(&executable, graph, 0));
    CHECK(cuGraphDestroy(graph));
    return executable;
}

static void replay(CUgraphExec executable, CUstream stream, int count)
{
    for (int i = 0; i < count; i++) {
        CHECK(i % 2 ? cuGraphLaunch_ptsz(executable, stream) : cuGraphLaunch(executable, stream));
        wait_for_card();
    }
    CHECK(cuGraphExecDestroy(executable));
}

/* The two GEMMs have one shape and one duration, so only their order tells their counts apart. */
static void graph(const char *count)
{
    CUstream stream = new_stream();
    struct call calls[] = {
        {.name = "large_gemm", .work = gemm_work(1, 2)},
        {.name = "small_gemm", .work = gemm_work(0.7, 2)},
        {.name = "beside_capture", .work = stream_work(1, 1.5), .stream = new_stream()},
        {.name = "add", .work = stream_work(1, 1.5), .blocks = 4096},
        {.name = "add", .work = stream_work(1, 1.5), .blocks = 4096},
    };
    replay(capture(stream, calls, COUNT(calls)), stream, count_in(count, 10));
}

/* As PyTorch asks of its users: some eager steps, and then the same step as a graph. */
static void warmed_up_graph(const char *pause_s)
{
    CUstream stream = new_stream();
    struct call calls[] = {
        {.name = "gemm", .work = gemm_work(1, 2), .stream = stream},
        {.name = "sgemm", .work = vector_work(1, 2), .stream = stream},
    };
    for (size_t i = 0; i < 3 * COUNT(calls); i++)
        launch(calls[i % COUNT(calls)]);
    wait_for_card();
    sleep((unsigned)count_in(pause_s, 0));
    replay(capture(stream, calls, COUNT(calls)), stream, 17);
}

static void large_graph(const char *unused)
{
    (void)unused;
    static struct call calls[2000];
    for (size_t i = 0; i < COUNT(calls); i++)
        calls[i] = (struct call){.name = "layer", .work = gemm_work(0.05, 0.1)};
    CUstream stream = new_stream();
    replay(capture(stream, calls, COUNT(calls)), stream, 4);
}

/* It gets the handle of a harmless graph that was counted before it. */
static void communicating_graph(const char *unused)
{
    (void)unused;
    CUstream stream = new_stream();
    struct call harmless = {.name = "add", .work = stream_work(1, 1.5)};
    replay(capture(stream, &harmless, 1), stream, 3);

    struct call calls[] = {
        {.name = "warmed_up", .work = gemm_work(1, 2)},
        {.name = "cold", .work = gemm_work(1, 2)},
        {.name = "resized", .work = gemm_work(1, 2), .problem.rows = 16},
        {.name = "ncclDevKernel_AllReduce", .work = {.other_s = 1e-3}, .blocks = 8},
    };
    launch(calls[0]);
    launch((struct call){.name = "resized", .work = gemm_work(0.5, 2), .problem.rows = 8});
    wait_for_card();
    replay(capture(stream, calls, COUNT(calls)), stream, 10);
}

/* Each launch follows an update, which with an argument brings in communication. */
static void updated_graph(const char *communicates)
{
    CUstream stream = new_stream();
    struct call call = {.name = "gemm", .work = gemm_work(1, 2)};
    CUgraphExec executable = capture(stream, &call, 1);
    call.name = *communicates ? "ncclDevKernel_AllReduce" : call.name;
    for (int i = 0; i < 10; i++) {
        CHECK(cuGraphLaunch(executable, stream));
        wait_for_card();
        CUgraph next;
        CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        launch(call);
        CHECK(cuStreamEndCapture(stream, &next));
        CHECK(cuGraphExecUpdate(executable, next, &(CUgraphExecUpdateResultInfo){0}));
        CHECK(cuGraphDestroy(next));
    }
    CHECK(cuGraphExecDestroy(executable));
}

const struct scenario graph_scenarios[] = {
    {"updated-graph", updated_graph, NULL},
    {"graph", graph, NULL},
    {"warmed-up-graph", warmed_up_graph, NULL},
    {"large-graph", large_graph, NULL},
    {"communicating-graph", communicating_graph, NULL},
    {0},
};
