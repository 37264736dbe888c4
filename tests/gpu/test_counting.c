/* rf_measure in this process, on the doubles, with callbacks that do what users' do. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doubles/sim.h"
#include "gpu/counting.h"
#include "gpu/driver.h"
#include "gpu/workload.h"
#include "support/support.h"

static void close_card(void);
TestSuite(counting, .init = enter_scratch, .fini = close_card, .timeout = 1800);

#define QUOTED(name) #name
#define DOUBLE(function) ((__typeof__(&(function)))dlsym(card.driver, QUOTED(function)))

static struct {
    void *driver;
    struct rf_gpu *gpu;
    CUmodule module;
    CUfunction function;
    struct rf_result *result;
} card;

/* What the callback does. */
static struct {
    struct sim_work work;
    int extra_kernels;
    CUstream own_stream;
    CUgraphExec graph;
    int calls;
} job;

static const struct sim_work fp32_fmas = {"fp32", "fma", .ops = 64e8, .efficiency = 0.8,
                                          .dram_read = 1e6};

/* `settings` are NAME=VALUE pairs, each for DOUBLE_NAME. */
static void open_card(const char *gpu, const char *settings)
{
    setenv("DOUBLE_PROFILE", text_of("%s/profiles/devices/%s.json", SOURCE_DIR, gpu), 1);
    setenv("RAFTER_CUDA_LIBS", BUILD_DIR "/tests/doubles", 1);
    setenv("DOUBLE_LOG", "log", 1);
    for (char *rest = *settings ? (char *)text_of("%s", settings) : NULL; rest;) {
        const char *name = strsep(&rest, "=");
        setenv(text_of("DOUBLE_%s", name), strsep(&rest, " "), 1);
    }
    struct rf_error err;
    cr_assert_eq(rf_gpu_open(0, &card.gpu, &err), RF_OK, "%s", err.message);
    card.driver = dlopen(BUILD_DIR "/tests/doubles/libcuda.so.1", RTLD_NOW);
    cr_assert_eq(DOUBLE(cuModuleLoad)(&card.module, BUILD_DIR "/examples/saxpy.fatbin"), 0);
    cr_assert_eq(DOUBLE(cuModuleGetFunction)(&card.function, card.module, "saxpy"), 0);
    job.work = fp32_fmas;
}

static void close_card(void)
{
    rf_result_free(card.result);
    if (job.own_stream)
        DOUBLE(cuStreamDestroy)(job.own_stream);
    if (job.graph)
        DOUBLE(cuGraphExecDestroy)(job.graph);
    DOUBLE(cuModuleUnload)(card.module);
    rf_gpu_close(card.gpu);
    leave_scratch();
}

static int launch(void *stream, void *user)
{
    (void)user;
    job.calls++;
    if (job.graph)
        return (int)DOUBLE(cuGraphLaunch)(job.graph, stream);
    DOUBLE(sim_next_work)(job.work);
    int code = 0;
    for (int i = 0; i <= job.extra_kernels; i++)
        code |= (int)DOUBLE(cuLaunchKernel)(card.function, 1024, 1, 1, 256, 1, 1, 0,
                                            job.own_stream ? job.own_stream : stream, NULL, NULL);
    return code;
}

static void measure(unsigned stages)
{
    struct rf_error err;
    struct rf_workload *workload = rf_workload_new("k", launch, NULL);
    rf_result_free(card.result);
    job.calls = 0;
    cr_assert_eq(rf_measure(card.gpu, workload, stages, &card.result, &err), RF_OK, "%s",
                 err.message);
    rf_workload_free(workload);
}

static double counted(const char *path)
{
    return rf_result_counted_ops(card.result, path);
}

static json_t *reported(void)
{
    struct rf_error err;
    struct rf_run *run = rf_run_new();
    cr_assert(rf_run_add_result(run, card.result, &err) == RF_OK &&
                  rf_run_save(run, "run.json", &err) == RF_OK,
              "%s", err.message);
    rf_run_free(run);
    return first_row(report_of("run.json"), "kernels");
}

static long logged(const char *line)
{
    return strtol(shell("grep -cx %s log", line).out, NULL, 10);
}

static void assert_only_timed(const char *reason)
{
    measure(RF_STAGE_TIME | RF_STAGE_COUNT);
    cr_assert_gt(rf_result_seconds(card.result), 0);
    cr_assert(rf_result_uncounted(card.result) && !rf_is_known(counted("fp32:vector")));
    assert_contains(rf_result_uncounted(card.result), reason);
    cr_assert_eq(logged("replayed"), 0);
}

Test(counting, each_set_takes_one_launch_on_a_card_that_is_nearly_full)
{
    open_card("h100-sxm", "FREE_MIB=100");
    job.extra_kernels = 2;
    measure(RF_STAGE_COUNT);
    const int sets = 8;
    cr_assert(job.calls == 2 + sets && logged("counted") == 3L * sets && !logged("replayed"));
    cr_assert(counted("fp32:vector") == 3 * 64e8 && counted("int8:tensor:sparse") == 0);
    cr_assert_eq(rf_result_counted_bytes(card.result, "dram"), 3e6);
}

static void assert_counts_tensor_work(const char *gpu, const char *type, const char *path)
{
    open_card(gpu, "");
    job.work = (struct sim_work){type, "mma", strstr(path, "sparse") != NULL, .ops = 1e11,
                                 .efficiency = 0.8};
    measure(RF_STAGE_TIME | RF_STAGE_COUNT);
    cr_assert(counted(path) == 1e11 && counted("fp32:vector") == 0);
    cr_assert_str_eq(text_in(reported(), "bound"), "compute");
}

Test(counting, turing_is_counted)
{
    assert_counts_tensor_work("t4", "int8", "int8:tensor");
}

Test(counting, geforce_blackwell_is_counted)
{
    assert_counts_tensor_work("rtx-5090", "fp8", "fp8:tensor:sparse");
}

Test(counting, limited_support_is_enough)
{
    open_card("rtx-5090", "SUPPORT=limited");
    measure(RF_STAGE_COUNT);
    cr_assert_eq(counted("fp32:vector"), 64e8);
}

Test(counting, refused_user_replay_is_not_answered_with_kernel_replay)
{
    open_card("h100-sxm", "USER_REPLAY=refused");
    assert_only_timed("would not count without replaying");
}

Test(counting, a_survey_that_takes_two_passes_on_this_card_is_refused)
{
    open_card("h100-sxm", "TWO_PASSES=l1tex");
    assert_only_timed("passes on this card");
    cr_assert_eq(logged("counted"), 0);
}

Test(counting, a_survey_that_cupti_leaves_unfinished_is_discarded)
{
    open_card("h100-sxm", "USER_REPLAY=unfinished");
    assert_only_timed("run again");
}

Test(counting, an_unfinished_set_is_retired_and_its_paths_stay_unknown)
{
    open_card("h100-sxm", "UNFINISHED=imma_src_int8_sparsity_off");
    job.work = (struct sim_work){"int8", "mma", .ops = 1e11, .efficiency = 0.6};
    measure(RF_STAGE_COUNT);
    const int first_calls = job.calls;
    measure(RF_STAGE_COUNT);
    cr_assert_eq(job.calls, first_calls - 1);
    measure(RF_STAGE_TIME | RF_STAGE_COUNT);
    cr_assert(!rf_is_known(counted("int8:tensor")) && counted("bf16:tensor") == 0);
    const json_t *row = reported();
    cr_assert(strcmp(text_in(row, "bound"), "compute") == 0 && has_note(row, "run again"));
    assert_near(number_in(row, "ops_at_most"), 1e11, 1e-3);
}

Test(counting, the_zeros_of_code_that_was_not_instrumented_are_unknown)
{
    open_card("h100-sxm", "UNINSTRUMENTED=1");
    measure(RF_STAGE_TIME | RF_STAGE_COUNT);
    cr_assert(!rf_is_known(counted("fp32:vector")) && !rf_is_known(counted("fp64:vector")));
    const json_t *row = reported();
    cr_assert(number_in(row, "ops_at_most") == 64e8 && has_note(row, "did not instrument"));
    cr_assert_str_eq(text_in(row, "bound"), "compute");
}

Test(counting, launches_whose_work_varies_are_not_joined)
{
    open_card("h100-sxm", "WORK=varies");
    measure(RF_STAGE_COUNT);
    cr_assert(!rf_is_known(counted("fp32:vector")) && has_note(reported(), "launches differ"));
}

Test(counting, instruction_counts_that_vary_do_no_harm)
{
    open_card("h100-sxm", "INSTRUCTIONS=vary");
    measure(RF_STAGE_COUNT);
    cr_assert_eq(counted("fp32:vector"), 64e8);
}

static void capture_graph(void)
{
    CUgraph graph;
    cr_assert_eq(DOUBLE(cuStreamBeginCapture)(card.gpu->stream, CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
    cr_assert_eq(launch(card.gpu->stream, NULL), 0);
    cr_assert_eq(DOUBLE(cuStreamEndCapture)(card.gpu->stream, &graph), 0);
    cr_assert_eq(DOUBLE(cuGraphInstantiate)(&job.graph, graph, 0), 0);
    DOUBLE(cuGraphDestroy)(graph);
}

Test(counting, a_graph_is_timed_and_not_counted)
{
    open_card("h100-sxm", "");
    capture_graph();
    assert_only_timed("launches a graph");
}

Test(counting, too_many_kernels_are_not_counted_in_part)
{
    open_card("h100-sxm", "");
    job.extra_kernels = 64;
    assert_only_timed("64 at most");
}

Test(counting, work_on_a_non_blocking_stream_takes_as_long_as_on_the_given_one)
{
    open_card("h100-sxm", "LAUNCH_CALL_S=2e-6 EVENT_RECORD_S=2e-6");
    CUstream own;
    cr_assert_eq(DOUBLE(cuStreamCreate)(&own, CU_STREAM_NON_BLOCKING), 0);
    const double sizes[] = {64e5, 64e8, 64e11};
    for (size_t i = 0; i < RF_COUNT(sizes); i++) {
        job.work.ops = sizes[i];
        job.own_stream = NULL;
        measure(RF_STAGE_TIME | RF_STAGE_COUNT);
        cr_assert_leq(job.calls, 4096);
        const double seconds = rf_result_seconds(card.result);
        job.own_stream = own;
        measure(RF_STAGE_TIME | RF_STAGE_COUNT);
        assert_near(rf_result_seconds(card.result), seconds, 0.02);
        cr_assert(counted("fp32:vector") == sizes[i] && job.calls <= 4096);
    }
}

/* The rest hold the double to the rules by which it judges the tests above. */

static struct rf_counting counting;

static void prepare_counting(void)
{
    static struct rf_cupti cupti;
    static struct rf_set_catalog catalog;
    struct rf_error err;
    struct rf_gpu *gpu = card.gpu;
    cr_assert(rf_set_catalog_load(&catalog, &err) == RF_OK &&
                  rf_cupti_load(&cupti, gpu->driver_version, &err) == RF_OK &&
                  rf_counters_initialize(&cupti, &gpu->card.versions, &err) == RF_OK &&
                  rf_counting_prepare(&counting, &cupti, &catalog, gpu->device, gpu->context,
                                      &gpu->card, &err) == RF_OK,
              "%s", err.message);
}

static void begin(int set)
{
    struct rf_error err;
    cr_assert_eq(rf_counting_begin(&counting, card.gpu->context, set, 4, &err), RF_OK, "%s",
                 err.message);
}

static enum rf_status launch_and_end(void)
{
    struct rf_error err;
    size_t kernels;
    cr_assert_eq(launch(card.gpu->stream, NULL), 0);
    const enum rf_status status = rf_counting_end(&counting, &kernels, &err);
    cr_assert(rf_counting_close(&counting));
    return status;
}

static void ask_for_kernel_replay(void)
{
    begin(RF_REPLAY_SET);
}

static void launch_a_graph_in_a_count(void)
{
    capture_graph();
    begin(RF_SURVEY_SET);
    launch(card.gpu->stream, NULL);
}

static void count_a_kernel_that_waits(void)
{
    begin(RF_SURVEY_SET);
    job.work.awaits_peer = true;
    launch(card.gpu->stream, NULL);
}

static void count_behind_a_kernel_that_waits(void)
{
    job.work.awaits_peer = true;
    launch(card.gpu->stream, NULL);
    begin(RF_SURVEY_SET);
}

static void configure_twice(void)
{
    begin(RF_SURVEY_SET);
    RF_CUPTI_PARAMS(again, CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel,
                    .pRangeProfilerObject = counting.session.object);
    counting.cupti->cuptiRangeProfilerSetConfig(&again);
}

Test(counting, the_double_ends_a_program_that_breaks_a_rule)
{
    const struct {
        void (*offend)(void);
        const char *complaint;
    } offences[] = {
        {ask_for_kernel_replay, "kernel replay that nobody asked for"},
        {launch_a_graph_in_a_count, "a graph launch under user replay"},
        {count_a_kernel_that_waits, "counting a kernel that waits"},
        {count_behind_a_kernel_that_waits, "while a kernel awaits its peer"},
        {configure_twice, "a second config on one object"},
    };
    open_card("h100-sxm", "");
    prepare_counting();
    for (size_t i = 0; i < RF_COUNT(offences); i++) {
        const pid_t child = fork();
        if (child == 0) {
            if (freopen("complaint", "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0)
                offences[i].offend();
            _exit(0);
        }
        int status;
        cr_assert(waitpid(child, &status, 0) == child && status != 0, "%s", offences[i].complaint);
        assert_contains(read_file("complaint"), offences[i].complaint);
    }
    rf_counting_free(&counting);
}

Test(counting, the_doubles_kernel_replay_takes_time_undoes_pinned_writes_and_needs_room)
{
    open_card("h100-sxm", "REPLAY=allowed");
    prepare_counting();
    CUdeviceptr quarters[3];
    int *pinned;
    size_t kernels;
    struct rf_error err;
    cr_assert_eq(DOUBLE(cuMemAlloc)(&quarters[0], 20ULL << 30), 0);
    cr_assert_eq(DOUBLE(cuMemAllocHost)((void **)&pinned, sizeof *pinned), 0);
    *pinned = 1;
    const double start_s = DOUBLE(sim_host_s)();
    begin(RF_REPLAY_SET);
    cr_assert_eq(launch(card.gpu->stream, NULL), 0);
    *pinned = 2;
    cr_assert(rf_counting_end(&counting, &kernels, &err) == RF_OK && rf_counting_close(&counting));
    cr_assert(*pinned == 1 && DOUBLE(sim_host_s)() - start_s > 20e9 / 3.35e12);

    for (size_t i = 1; i < RF_COUNT(quarters); i++)
        cr_assert_eq(DOUBLE(cuMemAlloc)(&quarters[i], 20ULL << 30), 0);
    begin(RF_REPLAY_SET);
    cr_assert_neq(launch_and_end(), RF_OK);
    begin(RF_SURVEY_SET);
    cr_assert_eq(launch_and_end(), RF_OK);

    for (size_t i = 0; i < RF_COUNT(quarters); i++)
        DOUBLE(cuMemFree)(quarters[i]);
    DOUBLE(cuMemFreeHost)(pinned);
    rf_counting_free(&counting);
}
