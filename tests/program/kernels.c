/* One thread launching kernels in all the ways that programs do. */
#include <stdio.h>

#include "doubles/twins.h"
#include "program.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void steps(const char *count)
{
    run_steps(count_in(count, 20));
}

static void once(const char *unused)
{
    (void)unused;
    launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
    wait_for_card();
}

static void launch_packed(uint32_t rows)
{
    struct {
        CUdeviceptr data;
        struct problem problem;
        uint32_t seed;
    } packed = {.problem.rows = rows};
    size_t bytes = sizeof packed;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    sim_next_work(gemm_work(rows / 100.0, 2));
    CHECK(cuLaunchKernel(function_named("packed"), 8, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
}

static void every_call(const char *unused)
{
    (void)unused;
    static struct problem zeros[3];
    void *arguments[] = {&zeros[0], &zeros[1], &zeros[2]};
    const CUlaunchConfig config = {8, 4, 2, 32, 2, 1, .sharedMemBytes = 512};
    CUfunction legacy = function_named("legacy");
    CHECK(cuFuncSetBlockShape(legacy, 64, 1, 1));
    SIM_REQUIRE(cuLaunchKernel(function_named("refused"), 1, 1, 1, 4096, 1, 1, 0, NULL, arguments,
                               NULL) == CUDA_ERROR_INVALID_VALUE,
                "the program must see its own error");
    for (int i = 0; i < 3; i++) {
        sim_next_work(gemm_work(1, 2));
#define SHAPE 8, 4, 2, 32, 2, 1, 512, NULL
        CHECK(cuLaunchKernel(function_named("plain"), SHAPE, arguments, NULL));
        CHECK(cuLaunchKernel_ptsz(function_named("plain_ptsz"), SHAPE, arguments, NULL));
        CHECK(cuLaunchKernelEx(&config, function_named("ex"), arguments, NULL));
        CHECK(cuLaunchKernelEx_ptsz(&config, function_named("ex_ptsz"), arguments, NULL));
        CHECK(cuLaunchCooperativeKernel(function_named("cooperative"), SHAPE, arguments));
        CHECK(cuLaunchCooperativeKernel_ptsz(function_named("cooperative_ptsz"), SHAPE, arguments));
        CHECK(cuLaunchKernel((CUfunction)kernel_named("from_library"), SHAPE, arguments, NULL));
        CHECK(cuLaunch(legacy));
        CHECK(cuLaunchGrid(legacy, 1, 1));
        CHECK(cuLaunchGridAsync(legacy, 1, 1, NULL));
        launch_packed(100);
        launch_packed(50);
        wait_for_card();
    }
}

/* Two problems on one grid, in the same time, so that only their arguments tell them apart. The
 * sizes together look like an address, and the real address keeps changing. */
static void persistent(const char *unused)
{
    (void)unused;
    static char descriptors[64];
    for (int i = 0; i < 20; i++) {
        const uint32_t columns = i % 2 ? 32000 : 16000;
        launch((struct call){.name = "persistent",
                             .work = gemm_work(columns / 32000.0, 2),
                             .problem = {4096, columns, &descriptors[i]}});
    }
    wait_for_card();
}

static CUmodule launch_from(const char *ptx, size_t argument_count, struct sim_work work)
{
    static uint64_t zero;
    CUmodule module;
    CUfunction function;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&function, module, "fusion"));
    /* Past its end, the list points nowhere. */
    void *arguments[] = {&zero, argument_count > 1 ? (void *)&zero : (void *)8}; /* NOLINT */
    sim_next_work(work);
    for (int i = 0; i < 3; i++)
        CHECK(cuLaunchKernel(function, 8, 1, 1, 64, 1, 1, 0, NULL, arguments, NULL));
    wait_for_card();
    return module;
}

/* Different code under one name. The third gets the second's handle, and has fewer parameters. */
static void namesakes(const char *unused)
{
    (void)unused;
    static const char two[] = ".version 8.0 .entry fusion(.param .u64 a, .param .u64 b)";
    launch_from(two, 2, gemm_work(1, 2));
    CHECK(cuModuleUnload(launch_from(two, 2, gemm_work(0.5, 2))));
    launch_from(".version 8.0 .entry fusion(.param .u64 a)", 1, gemm_work(0.25, 2));
}

static void seeds(const char *count)
{
    for (int i = count_in(count, 500); i > 0; i--) {
        launch(
            (struct call){.name = "dropout", .work = stream_work(0.05, 0.1), .seed = (uint32_t)i});
        if (i % 10 == 1)
            wait_for_card();
    }
}

/* The work depends on data, which no argument shows. One launch is like no other. */
static void experts(const char *unused)
{
    (void)unused;
    for (int step = 0; step < 100; step++) {
        launch((struct call){.name = "expert", .work = gemm_work(0.5, 1)});
        launch((struct call){.name = "expert", .work = gemm_work(0.65, 1.3)});
        wait_for_card();
    }
    launch((struct call){.name = "expert", .work = gemm_work(5, 10)});
    wait_for_card();
}

/* Thousands of candidates under many names, and then the real work. */
static void autotune(const char *unused)
{
    (void)unused;
    for (unsigned candidate = 0; candidate < 3000; candidate++) {
        char name[32];
        snprintf(name, sizeof name, "candidate_%u", candidate % 100);
        for (int i = 0; i < 3; i++)
            launch((struct call){
                .name = name, .work = gemm_work(0.005, 0.01), .blocks = candidate + 1});
    }
    wait_for_card();
    steps("50");
}

/* On an H100 the survey counts the first, another tensor set the second, and SASS the third. */
static void mixed(const char *count)
{
    struct sim_work int8 = gemm_work(1, 2);
    int8.ops *= 2;
    int8.type = "int8";
    int8.instruction = "mma";
    for (int i = count_in(count, 20); i > 0; i--) {
        launch((struct call){.name = "gemm", .work = gemm_work(1, 2)});
        launch((struct call){.name = "int8_gemm", .work = int8});
        launch((struct call){.name = "sgemm", .work = vector_work(1, 2)});
        wait_for_card();
    }
}

static void slow(const char *ms)
{
    for (int i = 0; i < 5; i++)
        launch((struct call){.name = "sgemm",
                             .work = vector_work(count_in(ms, 0) / 2.0, count_in(ms, 0))});
    wait_for_card();
}

/* Vector work that depends on data: of every three launches, one does twice as much. */
static void ragged(const char *unused)
{
    (void)unused;
    for (int i = 0; i < 90; i++) {
        const double size = i % 3 == 2 ? 2 : 1;
        launch((struct call){.name = "ragged", .work = vector_work(size, 2 * size)});
        wait_for_card();
    }
}

/* Arguments that differ and change nothing, as bytes that were never initialised do. */
static void loose_arguments(const char *name)
{
    for (int i = 0; i < 2; i++)
        launch((struct call){.name = "most_of_the_time", .work = gemm_work(5e3, 1e4)});
    for (uint32_t i = 0; i < 400; i++) {
        launch((struct call){.name = name, .work = gemm_work(0.05, 0.1), .seed = i / 2 % 40});
        if (i % 80 == 79)
            wait_for_card();
    }
}

/* For the benchmark: 500 groups, and no waiting. */
static void many(const char *count)
{
    static const char *const names[] = {"_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_"
                                        "15CUDAFunctor_addIfEESt5arrayIPcLm3EEEE"
                                        "viT0_T1_",
                                        "nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNN"};
    for (int i = count_in(count, 1000); i > 0; i--)
        launch((struct call){.name = names[i % 2],
                             .work = stream_work(0.001, 0.005),
                             .blocks = 1 + (unsigned)i % 500});
    wait_for_card();
}

const struct scenario kernel_scenarios[] = {
    {"steps", steps, NULL},
    {"once", once, NULL},
    {"every-call", every_call, NULL},
    {"persistent", persistent, NULL},
    {"namesakes", namesakes, NULL},
    {"seeds", seeds, NULL},
    {"experts", experts, NULL},
    {"autotune", autotune, NULL},
    {"mixed", mixed, NULL},
    {"slow", slow, NULL},
    {"ragged", ragged, NULL},
    {"loose-arguments", loose_arguments, NULL},
    {"many", many, NULL},
    {0},
};
