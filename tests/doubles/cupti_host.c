/* CUPTI's host API. The real library checks every chip and metric name, and builds the config. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cupti.h"

#define REAL(function) SIM_REAL(REAL_CUPTI, function)

static struct host {
    CUpti_Profiler_Host_Object *object;
    char metrics[MOST_METRICS][METRIC_BYTES];
    size_t metric_count;
} hosts[64];

/* NULL finds a free place. */
static struct host *host_of(const CUpti_Profiler_Host_Object *object)
{
    for (size_t i = 0; i < COUNT(hosts); i++)
        if (hosts[i].object == object)
            return &hosts[i];
    sim_violation("no such host object, or too many");
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_Initialize_Params);
    const uint8_t *availability = pParams->pCounterAvailabilityImage;
    SIM_REQUIRE(availability ? strcmp((const char *)availability, AVAILABILITY) == 0
                             : sim_setting("EXPERIMENT") != NULL,
                "MIG needs the availability image");
    sim_real(REAL_NVPERF_HOST, "NVPW_InitializeHost"); /* so that CUPTI finds its own copy */
    pParams->pCounterAvailabilityImage = NULL;
    const CUptiResult result = REAL(cuptiProfilerHostInitialize)(pParams);
    pParams->pCounterAvailabilityImage = availability;
    *host_of(NULL) = (struct host){.object = pParams->pHostObject};
    return result;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params *pParams)
{
    host_of(pParams->pHostObject)->object = NULL;
    ENTER(pParams, CUpti_Profiler_Host_Deinitialize_Params);
    return REAL(cuptiProfilerHostDeinitialize)(pParams);
}

/* As on a card that schedules a set differently. SASS and hardware counters never share a pass. */
static void add_second_pass_if_asked(const CUpti_Profiler_Host_ConfigAddMetrics_Params *added)
{
    const char *marked = sim_setting("TWO_PASSES");
    const char *both_kinds[] = {"gpu__time_duration.sum", "smsp__sass_inst_executed.sum"};
    CUpti_Profiler_Host_ConfigAddMetrics_Params more = *added;
    more.ppMetricNames = both_kinds;
    more.numMetrics = COUNT(both_kinds);
    for (size_t i = 0; marked && i < added->numMetrics; i++)
        if (strstr(added->ppMetricNames[i], marked))
            REAL(cuptiProfilerHostConfigAddMetrics)(&more);
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_ConfigAddMetrics_Params);
    for (size_t i = 0; i < pParams->numMetrics; i++)
        if (sim_is("SHARED_UNITS", "refused") && strstr(pParams->ppMetricNames[i], "dram__"))
            return CUPTI_ERROR_INVALID_PARAMETER;
    SIM_REQUIRE(REAL(cuptiProfilerHostConfigAddMetrics)(pParams) == CUPTI_SUCCESS,
                "the real CUPTI refuses %s", pParams->ppMetricNames[0]);
    struct host *host = host_of(pParams->pHostObject);
    for (size_t i = 0; i < pParams->numMetrics && host->metric_count < MOST_METRICS; i++)
        snprintf(host->metrics[host->metric_count++], METRIC_BYTES, "%s",
                 pParams->ppMetricNames[i]);
    add_second_pass_if_asked(pParams);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_GetConfigImageSize_Params);
    return REAL(cuptiProfilerHostGetConfigImageSize)(pParams);
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_GetConfigImage_Params);
    return REAL(cuptiProfilerHostGetConfigImage)(pParams);
}

size_t sim_passes(const uint8_t *config, size_t bytes)
{
    CUpti_Profiler_Host_GetNumOfPasses_Params params = {
        .structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
        .configImageSize = bytes,
        .pConfigImage = (uint8_t *)config};
    SIM_REQUIRE(REAL(cuptiProfilerHostGetNumOfPasses)(&params) == CUPTI_SUCCESS,
                "bad config image");
    return params.numOfPasses;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_GetNumOfPasses_Params);
    pParams->numOfPasses = sim_passes(pParams->pConfigImage, pParams->configImageSize);
    sim_log("passes %zu", pParams->numOfPasses);
    return CUPTI_SUCCESS;
}

uint64_t sim_metric_hash(const char *metric)
{
    uint64_t hash = 1;
    for (const char *c = metric; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    return hash | 1;
}

static bool was_collected(const struct data_image *image, const char *metric)
{
    const uint64_t hash = sim_metric_hash(metric);
    for (size_t i = 0; i < MOST_METRICS && image->metrics[i]; i++)
        if (image->metrics[i] == hash)
            return true;
    return false;
}

static bool was_configured(const struct host *host, const char *metric)
{
    for (size_t i = 0; i < host->metric_count; i++)
        if (strcmp(host->metrics[i], metric) == 0)
            return true;
    return false;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_EvaluateToGpuValues_Params);
    const struct data_image *image = (const struct data_image *)pParams->pCounterDataImage;
    SIM_REQUIRE(pParams->pHostObject, "no host object");
    SIM_REQUIRE(image->magic == DATA_MAGIC && pParams->rangeIndex < image->range_count,
                "no such range");
    for (size_t i = 0; i < pParams->numMetrics; i++) {
        SIM_REQUIRE(was_configured(host_of(pParams->pHostObject), pParams->ppMetricNames[i]) &&
                        was_collected(image, pParams->ppMetricNames[i]),
                    "%s was not collected", pParams->ppMetricNames[i]);
        pParams->pMetricValues[i] =
            sim_metric_value(pParams->ppMetricNames[i], &image->ranges[pParams->rangeIndex]);
    }
    return CUPTI_SUCCESS;
}
