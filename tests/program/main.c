#include <stdio.h>

#include "program.h"

enum { MOST_KERNELS = 512 };

static struct loaded {
    char *name;
    char *ptx;
    CUcontext context;
    CUfunction function;
} loaded[MOST_KERNELS];

static _Thread_local CUcontext context;

/* The doubles add 3 microseconds to every launch. */
static double busy_s(double ms)
{
    return ms / 1e3 - 3e-6;
}

struct sim_work gemm_work(double floor_ms, double ms)
{
    return (struct sim_work){.type = "bf16",
                             .instruction = "wgmma",
                             .efficiency = 1,
                             .ops = 989.4e9 * floor_ms,
                             .dram_read = 1e8 * floor_ms,
                             .other_s = busy_s(ms)};
}

struct sim_work stream_work(double floor_ms, double ms)
{
    return (struct sim_work){
        .dram_read = 3.35e9 * floor_ms, .l1_bytes = 3.35e9 * floor_ms, .other_s = busy_s(ms)};
}

struct sim_work vector_work(double floor_ms, double ms)
{
    return (struct sim_work){.type = "fp32",
                             .instruction = "fma",
                             .efficiency = 1,
                             .ops = 66.9e9 * floor_ms,
                             .dram_read = 1e8 * floor_ms,
                             .other_s = busy_s(ms)};
}

void use_device(int device)
{
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
}

CUstream new_stream(void)
{
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

CUevent new_event(void)
{
    CUevent event;
    CHECK(cuEventCreate(&event, CU_EVENT_DEFAULT));
    return event;
}

static struct loaded *entry_for(const char *name)
{
    struct loaded *entry = loaded;
    while (entry->name && (entry->context != context || strcmp(entry->name, name) != 0))
        entry++;
    SIM_REQUIRE(entry < loaded + MOST_KERNELS - 1, "too many kernels");
    if (!entry->name) {
        *entry = (struct loaded){.name = strdup(name), .context = context};
        SIM_REQUIRE(asprintf(&entry->ptx,
                             ".version 8.0\n.entry %s(.param .u64 data, .param .align 8 .b8 "
                             "problem[16], .param .u32 seed) { ret; }",
                             name) > 0,
                    "out of memory");
    }
    return entry;
}

CUfunction function_named(const char *name)
{
    SIM_LOCKED();
    struct loaded *entry = entry_for(name);
    CUmodule module;
    if (!entry->function) {
        CHECK(cuModuleLoadData(&module, entry->ptx));
        CHECK(cuModuleGetFunction(&entry->function, module, name));
    }
    return entry->function;
}

CUkernel kernel_named(const char *name)
{
    SIM_LOCKED();
    struct loaded *entry = entry_for(name);
    CUlibrary library;
    if (!entry->function) {
        CHECK(cuLibraryLoadData(&library, entry->ptx, NULL, NULL, 0, NULL, NULL, 0));
        CHECK(cuLibraryGetKernel((CUkernel *)&entry->function, library, name));
    }
    return (CUkernel)entry->function;
}

/* The address differs every time, as it does under a caching allocator. */
void launch(struct call call)
{
    static _Thread_local CUdeviceptr address = 0x7f0000000000;
    address += 512;
    void *arguments[] = {&address, &call.problem, &call.seed};
    sim_next_work(call.work);
    CHECK(cuLaunchKernel(function_named(call.name), call.blocks ? call.blocks : 132, 1, 1, 256, 1,
                         1, 2048, call.stream, arguments, NULL));
}

void wait_for_card(void)
{
    CHECK(cuCtxSynchronize());
}

double time_since(CUevent start, CUevent end)
{
    float ms;
    CHECK(cuEventRecord(end, NULL));
    CHECK(cuEventSynchronize(end));
    CHECK(cuEventElapsedTime(&ms, start, end));
    return ms;
}

void run_step(void)
{
    static const char batch[4970000];
    static _Thread_local CUdeviceptr input;
    if (!input)
        CHECK(cuMemAlloc(&input, sizeof batch));
    launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
    wait_for_card();
    sim_idle(1e-3);
    launch((struct call){.name = "_Z3addIfLi4EEvPT_", .work = stream_work(1, 1.5), .blocks = 4096});
    CHECK(cuMemcpyHtoDAsync(input, batch, sizeof batch, NULL));
    wait_for_card();
}

void run_steps(int count)
{
    while (count-- > 0)
        run_step();
}

int count_in(const char *argument, int usual)
{
    return *argument ? (int)strtol(argument, NULL, 10) : usual;
}

int main(int argc, char **argv)
{
    const struct scenario *const lists[] = {kernel_scenarios,   graph_scenarios,    job_scenarios,
                                            lifetime_scenarios, profiler_scenarios, range_scenarios,
                                            training_scenarios, tuner_scenarios};
    const char *argument = argc > 2 ? argv[2] : "";
    for (size_t i = 0; i < COUNT(lists) && argc > 1; i++) {
        for (const struct scenario *scenario = lists[i]; scenario->name; scenario++) {
            if (strcmp(scenario->name, argv[1]) != 0)
                continue;
            if (scenario->before_cuda)
                scenario->before_cuda(argument);
            CHECK(cuInit(0));
            use_device(0);
            scenario->run(argument);
            puts("finished");
            return 0;
        }
    }
    fputs("usage: gpu_program SCENARIO [ARGUMENT]\n", stderr);
    return 2;
}
