/* CUPTI's target side: a range profiler that insists on the documented order of calls. */
#include <cupti_activity.h>
#include <cupti_target.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cupti.h"

static bool is_initialized;
static struct CUpti_RangeProfiler_Object {
    bool is_enabled, is_started;
    bool replays_kernels, has_user_range;
    bool is_unfinished; /* a pass is left, which under user replay is the caller's to run */
    bool has_run_out_of_memory;
    size_t passes;
    int pushes;
    struct data_image *image; /* set by SetConfig */
    const uint8_t *config;
    size_t most_ranges, dropped;
    struct data_image *pending;
    pthread_t thread;
} profiler;

/* tools/check tries on purpose what the product must never do. */
static bool is_experiment(void)
{
    return sim_setting("EXPERIMENT") != NULL;
}

CUptiResult sim_cupti_fault(const char *call)
{
    const CUptiResult fault = sim_fault(call, CUPTI_ERROR_UNKNOWN);
    if (fault == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES && sim_is("DENIAL", "ends-tracing"))
        cuptiFinalize();
    return fault;
}

static size_t image_bytes(void)
{
    return sizeof(struct data_image) + profiler.most_ranges * sizeof(struct range);
}

#define ENTER_OBJECT(params, type)                                                      \
    SIM_LOCKED();                                                                       \
    do {                                                                                \
        SIM_REQUIRE((params)->pRangeProfilerObject == &profiler && profiler.is_enabled, \
                    "%s without Enable", __func__);                                     \
        ENTER(params, type);                                                            \
    } while (0)

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
    SIM_LOCKED();
    ENTER(pParams, CUpti_Profiler_Initialize_Params);
    is_initialized = sim_profiler_has_started = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeInitialize(CUpti_Profiler_DeInitialize_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_DeInitialize_Params);
    SIM_REQUIRE(is_initialized && (!profiler.is_enabled || sim_has_faulted()),
                "DeInitialize out of order");
    is_initialized = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_DeviceSupported_Params);
    SIM_REQUIRE(is_initialized && pParams->api == CUPTI_PROFILER_RANGE_PROFILING,
                "DeviceSupported out of order");
    const struct {
        const char *name;
        CUpti_Profiler_Support_Level *level;
    } features[] = {
        {"architecture", &pParams->architecture},
        {"sli", &pParams->sli},
        {"vgpu", &pParams->vGpu},
        {"confidential", &pParams->confidentialCompute},
        {"cmp", &pParams->cmp},
        {"wsl", &pParams->wsl},
    };
    for (size_t i = 0; i < COUNT(features); i++)
        *features[i].level = sim_is("UNSUPPORTED", features[i].name)
                                 ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
                                 : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    pParams->isSupported = sim_setting("UNSUPPORTED") ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
                                                      : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    if (sim_is("SUPPORT", "limited")) /* a level that CUPTI 13.3 added */
        pParams->isSupported = pParams->architecture = CUPTI_PROFILER_CONFIGURATION_SUPPORTED + 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
    ENTER(pParams, CUpti_Device_GetChipName_Params);
    SIM_REQUIRE(is_initialized, "GetChipName before Initialize");
    pParams->pChipName = sim_card()->chip;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_GetCounterAvailability_Params);
    sim_require_context(pParams->ctx);
    SIM_REQUIRE(is_initialized && !profiler.is_enabled,
                "availability must be fetched before Enable");
    if (pParams->pCounterAvailabilityImage)
        snprintf((char *)pParams->pCounterAvailabilityImage, pParams->counterAvailabilityImageSize,
                 AVAILABILITY);
    pParams->counterAvailabilityImageSize = sizeof AVAILABILITY;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *pParams)
{
    ENTER(pParams, CUpti_RangeProfiler_Enable_Params);
    sim_require_context(pParams->ctx);
    SIM_REQUIRE(is_initialized && (!profiler.is_enabled || sim_has_faulted()),
                "one object at a time, after Initialize");
    if (profiler.is_enabled)
        return CUPTI_ERROR_INVALID_OPERATION;
    profiler = (struct CUpti_RangeProfiler_Object){.is_enabled = true};
    sim_profiler_is_enabled = true;
    pParams->pRangeProfilerObject = &profiler;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_Disable_Params);
    SIM_REQUIRE(!profiler.is_started || sim_has_faulted(), "Disable while started");
    /* Touches both images, so that ASan sees one that was freed too soon. */
    SIM_REQUIRE(!profiler.image || (profiler.image->magic == DATA_MAGIC && profiler.config[0] != 0),
                "images must outlive the object");
    free(profiler.pending);
    profiler.is_enabled = sim_profiler_is_enabled = false;
    sim_forbids_graphs = false;
    sim_observer = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_GetCounterDataSize_Params);
    SIM_REQUIRE(pParams->numMetrics > 0 && pParams->numMetrics < MOST_METRICS &&
                    pParams->pMetricNames &&
                    pParams->maxNumRangeTreeNodes >= pParams->maxNumOfRanges,
                "bad counter data sizes");
    profiler.most_ranges = pParams->maxNumOfRanges;
    pParams->counterDataSize = image_bytes();
    profiler.pending = sim_allocate(image_bytes());
    profiler.pending->magic = DATA_MAGIC;
    const char *marked = sim_setting("UNFINISHED");
    for (size_t i = 0; i < pParams->numMetrics; i++) {
        profiler.pending->metrics[i] = sim_metric_hash(pParams->pMetricNames[i]);
        profiler.is_unfinished |= marked && strstr(pParams->pMetricNames[i], marked);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_CounterDataImage_Initialize_Params);
    SIM_REQUIRE(pParams->counterDataSize == image_bytes() &&
                    (uintptr_t)pParams->pCounterData % 8 == 0,
                "bad counter data image");
    profiler.pending->range_count = profiler.dropped = 0;
    *(struct data_image *)pParams->pCounterData = *profiler.pending;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_SetConfig_Params);
    SIM_REQUIRE(!profiler.image, "a second config on one object");
    profiler.replays_kernels = pParams->replayMode == CUPTI_KernelReplay;
    profiler.has_user_range = pParams->range == CUPTI_UserRange;
    SIM_REQUIRE(profiler.replays_kernels || pParams->replayMode == CUPTI_UserReplay,
                "no such replay mode is simulated");
    SIM_REQUIRE(!profiler.replays_kernels || sim_is("REPLAY", "allowed") || is_experiment(),
                "kernel replay that nobody asked for");
    SIM_REQUIRE(pParams->range == CUPTI_AutoRange ||
                    (profiler.has_user_range && !profiler.replays_kernels && is_experiment()),
                "ranges must be automatic");
    SIM_REQUIRE(pParams->numNestingLevels == 1 && pParams->minNestingLevel == 1 &&
                    pParams->passIndex == 0 && pParams->targetNestingLevel <= 1 &&
                    pParams->maxRangesPerPass == profiler.most_ranges,
                "bad nesting or pass");
    SIM_REQUIRE(pParams->configSize > 0 && (uintptr_t)pParams->pConfig % 8 == 0,
                "bad config image");
    if (!profiler.replays_kernels && sim_is("USER_REPLAY", "refused"))
        return CUPTI_ERROR_NOT_SUPPORTED;
    profiler.config = pParams->pConfig;
    profiler.image = (struct data_image *)pParams->pCounterDataImage;
    SIM_REQUIRE(profiler.image->magic == DATA_MAGIC, "the counter data image was not initialised");
    profiler.passes = sim_passes(pParams->pConfig, pParams->configSize);
    profiler.is_unfinished |= profiler.passes > 1 || sim_is("USER_REPLAY", "unfinished");
    profiler.is_unfinished &= !profiler.replays_kernels;
    sim_forbids_graphs = !profiler.replays_kernels && !is_experiment();
    return CUPTI_SUCCESS;
}

/* Everything that a kernel could reach is saved, and restored before each further pass. */
static void replay(void)
{
    sim_log("replayed");
    if (profiler.passes == 1 && sim_is("ONE_PASS_SAVES", "no"))
        return;
    const double free_bytes = sim_memory_free_bytes();
    const double used_bytes = sim_card()->memory_bytes - free_bytes;
    profiler.has_run_out_of_memory |= used_bytes > free_bytes;
    if (!sim_is("PINNED", "unsaved"))
        sim_pinned_save();
    sim_idle((double)profiler.passes * 2 * used_bytes / sim_card()->dram_bytes_per_s);
}

static void extend_range(struct range *range, const struct sim_work *work, double seconds)
{
    SIM_REQUIRE(work->ops == 0, "a user range with arithmetic in two kernels is not simulated");
    range->seconds += seconds;
    range->work.dram_read += work->dram_read;
    range->work.dram_written += work->dram_written;
    range->work.l2_bytes += work->l2_bytes;
    range->work.l1_bytes += work->l1_bytes;
}

static void add_range(const struct sim_work *work, double seconds)
{
    static unsigned ranges_made;
    seconds *= profiler.has_user_range ? sim_number("USER_RANGE_FACTOR", 1) : 1;
    if (profiler.has_user_range && profiler.pending->range_count > 0) {
        extend_range(profiler.pending->ranges, work, seconds);
        return;
    }
    if (profiler.pending->range_count == profiler.most_ranges || sim_is("RANGES", "dropped")) {
        profiler.dropped++;
        return;
    }
    struct range *range = &profiler.pending->ranges[profiler.pending->range_count++];
    *range = (struct range){
        .work = *work, .seconds = seconds, .clock_hz = sim_clock_hz(), .number = ranges_made++};
    range->work.type = range->work.instruction = NULL;
    snprintf(range->type, sizeof range->type, "%s", work->type ? work->type : "");
    snprintf(range->instruction, sizeof range->instruction, "%s",
             work->type ? work->instruction : "");
}

static void observe(const struct sim_work *work, double seconds)
{
    SIM_REQUIRE(pthread_equal(profiler.thread, pthread_self()), "another thread's work in a count");
    SIM_REQUIRE(!work->awaits_peer, "counting a kernel that waits");
    if (work->is_copy)
        return;
    sim_has_counted = true;
    sim_log(sim_is_injected ? "counted in a profile" : "counted");
    if (profiler.replays_kernels)
        replay();
    if (sim_setting("COUNT_MS"))
        usleep((useconds_t)(1000 * sim_number("COUNT_MS", 0)));
    const bool needs_push = profiler.has_user_range || sim_is("RANGES", "need-push") ||
                            sim_is("RANGES", "fail-unpushed");
    if (!profiler.is_unfinished && (needs_push ? profiler.pushes > 0 : !sim_is("RANGES", "none")))
        add_range(work, seconds);
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_Start_Params);
    SIM_REQUIRE(profiler.image && !profiler.is_started, "Start out of order");
    SIM_REQUIRE(!sim_traces_kernels() || sim_setting("TRACED_COUNTS") || is_experiment(),
                "counting while kernels are traced");
    sim_require_quiet(__func__);
    profiler.thread = pthread_self();
    profiler.is_started = true;
    sim_observer = observe;
    sim_forbids_graphs = !profiler.replays_kernels;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_PushRange_Params);
    SIM_REQUIRE(profiler.is_started && pParams->pRangeName, "Push out of order");
    profiler.pushes++;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_PopRange_Params);
    SIM_REQUIRE(profiler.pushes > 0, "Pop without Push");
    profiler.pushes--;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_Stop_Params);
    SIM_REQUIRE(profiler.is_started && (profiler.pushes == 0 || sim_has_faulted()),
                "Stop out of order");
    profiler.is_started = false;
    sim_forbids_graphs &= !is_experiment();
    sim_observer = NULL;
    sim_pinned_restore();
    pParams->isAllPassSubmitted = !profiler.is_unfinished;
    return profiler.has_run_out_of_memory ? CUPTI_ERROR_OUT_OF_MEMORY : CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *pParams)
{
    ENTER_OBJECT(pParams, CUpti_RangeProfiler_DecodeData_Params);
    SIM_REQUIRE(profiler.image && !profiler.is_started, "Decode before Stop");
    if (sim_is("RANGES", "fail-unpushed") && profiler.pending->range_count == 0)
        return CUPTI_ERROR_UNKNOWN;
    const size_t count = profiler.image->range_count = profiler.pending->range_count;
    for (size_t i = 0; i < count; i++)
        profiler.image->ranges[i] =
            profiler.pending->ranges[sim_is("RANGES", "reversed") ? count - 1 - i : i];
    pParams->numOfRangeDropped = profiler.dropped;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *pParams)
{
    ENTER(pParams, CUpti_RangeProfiler_GetCounterDataInfo_Params);
    pParams->numTotalRanges = ((const struct data_image *)pParams->pCounterDataImage)->range_count;
    return CUPTI_SUCCESS;
}
