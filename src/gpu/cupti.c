#include "gpu/cupti.h"

#define CUPTI_SYMBOL(call) {RF_SYMBOL(rf_cupti, call)},

static const struct rf_symbol symbols[] = {RF_CUPTI_CALLS(CUPTI_SYMBOL){0}};

static enum rf_status bind(const struct rf_symbol *table, void *calls, int driver_version,
                           bool prefers_wheels, struct rf_error *err)
{
    /* 11.8 cannot count, but a program may have loaded it, and two copies collide. */
    static const char *const files[] = {"libcupti.so.13", "libcupti.so.12", "libcupti.so.11.8",
                                        NULL};
    static const char *const siblings[] = {"libnvperf_host.so", "libnvperf_target.so", NULL};
    static void *_Atomic chosen;
    const bool needs_12 = driver_version < 13000;
    const struct rf_phrase remedy =
        rf_phrase("run `pip install %s`, or name the folder of CUPTI 12.6 Update 2 or newer in "
                  "RAFTER_CUDA_LIBS",
                  needs_12 ? "'nvidia-cuda-cupti-cu12>=12.6.80'" : "nvidia-cuda-cupti");
    const struct rf_library library = {"CUPTI",     files + needs_12, siblings,      table,
                                       remedy.text, &chosen,          prefers_wheels};
    return rf_library_bind(&library, calls, err);
}

enum rf_status rf_cupti_load(struct rf_cupti *cupti, int driver_version, struct rf_error *err)
{
    return bind(symbols, cupti, driver_version, false, err);
}

/* PyTorch, if imported later, takes whichever copy is loaded, and fails on one older than its own.
 */
enum rf_status rf_cupti_bind(const struct rf_symbol *table, void *calls, int driver_version,
                             struct rf_error *err)
{
    return bind(table, calls, driver_version, true, err);
}

enum rf_status rf_cupti_check(__typeof__(cuptiGetResultString) *name_of, CUptiResult result,
                              const char *call, struct rf_error *err)
{
    if (result == CUPTI_SUCCESS)
        return RF_OK;
    const char *name = NULL;
    if (name_of(result, &name) != CUPTI_SUCCESS || !name)
        name = "an unnamed error";
    rf_error_set(err, "%s failed with %s (%d)", call, name, (int)result);
    err->vendor_code = (int)result;
    return RF_ERR_GPU;
}

static void release_host(const struct rf_cupti *cupti, struct rf_cupti_config *config)
{
    RF_CUPTI_PARAMS(host, CUpti_Profiler_Host_Deinitialize_Params, pHostObject,
                    .pHostObject = config->host);
    if (config->host)
        cupti->cuptiProfilerHostDeinitialize(&host);
    config->host = NULL;
}

/* A host object only ever gains metrics, so each attempt starts with a new one. */
static enum rf_status renew_host(const struct rf_cupti *cupti, const char *chip,
                                 const uint8_t *availability, struct rf_cupti_config *config,
                                 struct rf_error *err)
{
    release_host(cupti, config);
    RF_CUPTI_PARAMS(host, CUpti_Profiler_Host_Initialize_Params, pHostObject,
                    .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                    .pCounterAvailabilityImage = availability);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerHostInitialize, &host));
    config->host = host.pHostObject;
    return RF_OK;
}

/* Metrics share passes only with those added in the same call. */
static enum rf_status add_metrics(const struct rf_cupti *cupti,
                                  const struct rf_cupti_config *config, const char **metrics,
                                  size_t count, struct rf_error *err)
{
    RF_CUPTI_PARAMS(add, CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics,
                    .pHostObject = config->host, .ppMetricNames = metrics, .numMetrics = count);
    return RF_CUPTI(cupti, err, cuptiProfilerHostConfigAddMetrics, &add);
}

/* Tries each metric alone. After one refusal a host object refuses everything. */
static enum rf_status drop_refused_metrics(const struct rf_cupti *cupti, const char *chip,
                                           const uint8_t *availability,
                                           struct rf_cupti_config *config, struct rf_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < config->metric_count; i++) {
        RF_TRY(renew_host(cupti, chip, availability, config, err));
        if (add_metrics(cupti, config, &config->metrics[i], 1, err) == RF_OK)
            config->metrics[kept++] = config->metrics[i];
    }
    config->metric_count = kept;
    return kept > 0 ? RF_OK : RF_ERR_GPU;
}

static enum rf_status make_image(const struct rf_cupti *cupti, struct rf_cupti_config *config,
                                 struct rf_error *err)
{
    RF_CUPTI_PARAMS(size, CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize,
                    .pHostObject = config->host);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerHostGetConfigImageSize, &size));
    config->image_bytes = size.configImageSize;
    config->image = calloc(1, config->image_bytes);
    RF_NEED_MEMORY(config->image, err);

    RF_CUPTI_PARAMS(image, CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage,
                    .pHostObject = config->host, .configImageSize = config->image_bytes,
                    .pConfigImage = config->image);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerHostGetConfigImage, &image));
    RF_CUPTI_PARAMS(passes, CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses,
                    .configImageSize = config->image_bytes, .pConfigImage = config->image);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerHostGetNumOfPasses, &passes));
    config->passes = passes.numOfPasses;
    return RF_OK;
}

enum rf_status rf_cupti_config_make(const struct rf_cupti *cupti, const char *chip,
                                    const uint8_t *availability, const struct rf_metric_list *list,
                                    uint64_t chosen, struct rf_cupti_config *out,
                                    struct rf_error *err)
{
    *out = (struct rf_cupti_config){0};
    for (size_t i = 0; i < list->count; i++)
        if (chosen & RF_METRIC_BIT(i))
            out->metrics[out->metric_count++] = list->names[i];
    RF_TRY(renew_host(cupti, chip, availability, out, err));
    if (add_metrics(cupti, out, out->metrics, out->metric_count, err) != RF_OK) {
        RF_TRY(drop_refused_metrics(cupti, chip, availability, out, err));
        RF_TRY(renew_host(cupti, chip, availability, out, err));
        RF_TRY(add_metrics(cupti, out, out->metrics, out->metric_count, err));
    }
    return make_image(cupti, out, err);
}

void rf_cupti_config_free(const struct rf_cupti *cupti, struct rf_cupti_config *config)
{
    release_host(cupti, config);
    free(config->image);
    *config = (struct rf_cupti_config){0};
}
