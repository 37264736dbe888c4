/* CUPTI's host API. The real library checks every chip and metric name, and builds the config. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cupti.h"

#define REAL(function) SIM_REAL(REAL_CUPTI, function)

/* A host object is the list of calls that made it, which the real library is given in turn. */
static struct host {
    bool is_in_use;
    size_t recipe_bytes;
    char recipe[2 * MOST_METRICS *
                METRIC_BYTES]; /* type, chip, and a line of metrics for each add */
    char metrics[MOST_METRICS][METRIC_BYTES];
    size_t metric_count;
} hosts[64];

static struct host *host_of(const CUpti_Profiler_Host_Object *object)
{
    for (size_t i = 0; i < COUNT(hosts); i++)
        if (hosts[i].is_in_use && (const void *)&hosts[i] == object)
            return &hosts[i];
    sim_violation("no such host object");
}

static void append(struct host *host, const char *separator, const char *word)
{
    const size_t room = sizeof host->recipe - host->recipe_bytes;
    const size_t bytes =
        (size_t)snprintf(host->recipe + host->recipe_bytes, room, "%s%s", separator, word);
    SIM_REQUIRE(bytes < room && *word && !strpbrk(word, " \n"), "a bad name, or too many");
    host->recipe_bytes += bytes;
}

#define PARAMS(name, type, ...) type name = {.structSize = type##_STRUCT_SIZE, __VA_ARGS__}

static CUptiResult add_line(CUpti_Profiler_Host_Object *object, char *line)
{
    const char *names[MOST_METRICS];
    size_t count = 0;
    while (line && count < COUNT(names))
        names[count++] = strsep(&line, " ");
    SIM_REQUIRE(!line, "too many metrics");
    PARAMS(add, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = object,
           .ppMetricNames = names, .numMetrics = count);
    return REAL(cuptiProfilerHostConfigAddMetrics)(&add);
}

static CUptiResult make_image(CUpti_Profiler_Host_Object *object, struct sim_bytes *image)
{
    PARAMS(size, CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = object);
    const CUptiResult result = REAL(cuptiProfilerHostGetConfigImageSize)(&size);
    if (result != CUPTI_SUCCESS)
        return result;
    *image = (struct sim_bytes){sim_allocate(size.configImageSize), size.configImageSize};
    PARAMS(get, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = object,
           .configImageSize = image->size, .pConfigImage = image->data);
    return REAL(cuptiProfilerHostGetConfigImage)(&get);
}

/* Writes the last call's result, and then the image if one is wanted. */
static void follow_recipe(struct sim_bytes recipe, bool wants_image, FILE *out)
{
    char *const copy = memcpy(sim_allocate(recipe.size + 1), recipe.data, recipe.size);
    char *rest = copy;
    sim_real(NVPERF_LOADER, "NVPW_InitializeHost"); /* so that CUPTI finds its own copy */
    PARAMS(host, CUpti_Profiler_Host_Initialize_Params,
           .profilerType = strtol(strsep(&rest, " "), NULL, 10));
    host.pChipName = strsep(&rest, "\n");
    CUptiResult result = REAL(cuptiProfilerHostInitialize)(&host);
    struct sim_bytes image = {0};
    if (result == CUPTI_SUCCESS) {
        while (rest)
            result = add_line(host.pHostObject, strsep(&rest, "\n"));
        if (wants_image)
            result = make_image(host.pHostObject, &image);
        PARAMS(end, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host.pHostObject);
        REAL(cuptiProfilerHostDeinitialize)(&end);
    }
    fwrite(&result, sizeof result, 1, out);
    if (image.data)
        fwrite(image.data, 1, image.size, out);
    free(image.data);
    free(copy);
}

static void ask_for_result(struct sim_bytes recipe, FILE *out)
{
    follow_recipe(recipe, false, out);
}

static void ask_for_image(struct sim_bytes recipe, FILE *out)
{
    follow_recipe(recipe, true, out);
}

static CUptiResult result_of(struct host *host)
{
    const struct sim_bytes recipe = {host->recipe, host->recipe_bytes};
    CUptiResult *answer = sim_answer(REAL_NVPERF_HOST, "result", recipe, ask_for_result).data;
    const CUptiResult result = *answer;
    free(answer);
    return result;
}

/* With no `image`, only its size is given. */
static CUptiResult image_of(struct host *host, uint8_t *image, size_t *bytes)
{
    const struct sim_bytes recipe = {host->recipe, host->recipe_bytes};
    const struct sim_bytes answer = sim_answer(REAL_NVPERF_HOST, "image", recipe, ask_for_image);
    const CUptiResult *kept = answer.data;
    const CUptiResult result = *kept;
    SIM_REQUIRE(!image || *bytes == answer.size - sizeof result, "not the config image's size");
    *bytes = answer.size - sizeof result;
    if (image)
        memcpy(image, kept + 1, *bytes);
    free(answer.data);
    return result;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_Initialize_Params);
    const uint8_t *availability = pParams->pCounterAvailabilityImage;
    SIM_REQUIRE(availability ? strcmp((const char *)availability, AVAILABILITY) == 0
                             : sim_setting("EXPERIMENT") != NULL,
                "MIG needs the availability image");
    struct host *host = hosts;
    while (host->is_in_use)
        SIM_REQUIRE(++host < hosts + COUNT(hosts), "too many host objects");
    host->metric_count = 0;
    host->recipe_bytes = (size_t)sprintf(host->recipe, "%d", (int)pParams->profilerType);
    append(host, " ", pParams->pChipName);
    const CUptiResult result = result_of(host);
    host->is_in_use = result == CUPTI_SUCCESS;
    pParams->pHostObject = host->is_in_use ? (CUpti_Profiler_Host_Object *)host : NULL;
    return result;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params *pParams)
{
    host_of(pParams->pHostObject)->is_in_use = false;
    ENTER(pParams, CUpti_Profiler_Host_Deinitialize_Params);
    return CUPTI_SUCCESS;
}

/* As on a card that schedules a set differently. SASS and hardware counters never share a pass. */
static void add_second_pass_if_asked(const CUpti_Profiler_Host_ConfigAddMetrics_Params *added)
{
    const char *marked = sim_setting("TWO_PASSES");
    for (size_t i = 0; marked && i < added->numMetrics; i++) {
        if (strstr(added->ppMetricNames[i], marked)) {
            append(host_of(added->pHostObject), "\n", "gpu__time_duration.sum");
            append(host_of(added->pHostObject), " ", "smsp__sass_inst_executed.sum");
        }
    }
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_ConfigAddMetrics_Params);
    for (size_t i = 0; i < pParams->numMetrics; i++)
        if (sim_is("SHARED_UNITS", "refused") && strstr(pParams->ppMetricNames[i], "dram__"))
            return CUPTI_ERROR_INVALID_PARAMETER;
    struct host *host = host_of(pParams->pHostObject);
    SIM_REQUIRE(pParams->numMetrics > 0, "no metrics");
    for (size_t i = 0; i < pParams->numMetrics; i++)
        append(host, i ? " " : "\n", pParams->ppMetricNames[i]);
    SIM_REQUIRE(result_of(host) == CUPTI_SUCCESS, "the real CUPTI refuses %s",
                pParams->ppMetricNames[0]);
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
    return image_of(host_of(pParams->pHostObject), NULL, &pParams->configImageSize);
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params *pParams)
{
    ENTER(pParams, CUpti_Profiler_Host_GetConfigImage_Params);
    SIM_REQUIRE(pParams->pConfigImage, "no room for the config image");
    return image_of(host_of(pParams->pHostObject), pParams->pConfigImage,
                    &pParams->configImageSize);
}

static void ask_for_passes(struct sim_bytes image, FILE *out)
{
    sim_real(NVPERF_LOADER, "NVPW_InitializeHost");
    PARAMS(params, CUpti_Profiler_Host_GetNumOfPasses_Params, .configImageSize = image.size,
           .pConfigImage = image.data);
    SIM_REQUIRE(REAL(cuptiProfilerHostGetNumOfPasses)(&params) == CUPTI_SUCCESS,
                "bad config image");
    fwrite(&params.numOfPasses, sizeof params.numOfPasses, 1, out);
}

size_t sim_passes(const uint8_t *config, size_t bytes)
{
    const struct sim_bytes image = {(void *)config, bytes};
    size_t *answer = sim_answer(REAL_NVPERF_HOST, "passes", image, ask_for_passes).data;
    const size_t passes = *answer;
    free(answer);
    return passes;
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
