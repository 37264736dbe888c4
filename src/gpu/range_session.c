#include "gpu/range_session.h"

static enum rf_status configure(struct rf_range_session *s, struct rf_error *err)
{
    RF_CUPTI_PARAMS(size, CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize,
                    .pRangeProfilerObject = s->object, .pMetricNames = s->config->metrics,
                    .numMetrics = s->config->metric_count, .maxNumOfRanges = s->most_kernels,
                    .maxNumRangeTreeNodes = (uint32_t)s->most_kernels);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerGetCounterDataSize, &size));
    s->data_bytes = size.counterDataSize;
    s->data = calloc(1, s->data_bytes);
    RF_NEED_MEMORY(s->data, err);
    RF_CUPTI_PARAMS(image, CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData,
                    .pRangeProfilerObject = s->object, .counterDataSize = s->data_bytes,
                    .pCounterData = s->data);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerCounterDataImageInitialize, &image));

    RF_CUPTI_PARAMS(config, CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel,
                    .pRangeProfilerObject = s->object, .configSize = s->config->image_bytes,
                    .pConfig = s->config->image, .counterDataImageSize = s->data_bytes,
                    .pCounterDataImage = s->data, .range = s->range, .replayMode = s->replay,
                    .maxRangesPerPass = s->most_kernels, .numNestingLevels = 1,
                    .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
    return RF_CUPTI(s->cupti, err, cuptiRangeProfilerSetConfig, &config);
}

static enum rf_status stop(const struct rf_range_session *s, struct rf_error *err)
{
    RF_CUPTI_PARAMS(params, CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted,
                    .pRangeProfilerObject = s->object);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerStop, &params));
    if (params.isAllPassSubmitted)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_UNAVAILABLE,
                   "CUPTI wanted the kernel run again, for counters that should take one pass");
}

enum rf_status rf_range_begin(struct rf_range_session *s, CUcontext context, struct rf_error *err)
{
    RF_CUPTI_PARAMS(enable, CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject,
                    .ctx = context);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerEnable, &enable));
    s->object = enable.pRangeProfilerObject;
    RF_TRY(configure(s, err));
    RF_CUPTI_PARAMS(start, CUpti_RangeProfiler_Start_Params, pRangeProfilerObject,
                    .pRangeProfilerObject = s->object);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerStart, &start));
    RF_CUPTI_PARAMS(push, CUpti_RangeProfiler_PushRange_Params, pRangeName,
                    .pRangeProfilerObject = s->object, .pRangeName = "launch");
    const enum rf_status pushed =
        s->pushes_range ? RF_CUPTI(s->cupti, err, cuptiRangeProfilerPushRange, &push) : RF_OK;
    if (pushed != RF_OK)
        stop(s, &(struct rf_error){0});
    return pushed;
}

enum rf_status rf_range_stop(const struct rf_range_session *s, struct rf_error *err)
{
    RF_CUPTI_PARAMS(pop, CUpti_RangeProfiler_PopRange_Params, pRangeProfilerObject,
                    .pRangeProfilerObject = s->object);
    const enum rf_status popped =
        s->pushes_range ? RF_CUPTI(s->cupti, err, cuptiRangeProfilerPopRange, &pop) : RF_OK;
    const enum rf_status stopped = stop(s, popped == RF_OK ? err : &(struct rf_error){0});
    return popped == RF_OK ? stopped : popped;
}

enum rf_status rf_range_decode(const struct rf_range_session *s, size_t *kernels,
                               struct rf_error *err)
{
    RF_CUPTI_PARAMS(data, CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped,
                    .pRangeProfilerObject = s->object);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerDecodeData, &data));
    if (data.numOfRangeDropped > 0)
        return RF_FAIL(err, RF_ERR_GPU,
                       "CUPTI dropped %zu of the launch's kernels; a launch may have %zu at most",
                       data.numOfRangeDropped, s->most_kernels);
    RF_CUPTI_PARAMS(info, CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges,
                    .pCounterDataImage = s->data, .counterDataImageSize = s->data_bytes);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiRangeProfilerGetCounterDataInfo, &info));
    *kernels = info.numTotalRanges;
    return *kernels > 0 ? RF_OK : RF_FAIL(err, RF_ERR_GPU, "CUPTI saw no kernel in the launch");
}

enum rf_status rf_range_read(const struct rf_range_session *s, size_t kernel,
                             double values[RF_MAX_METRICS], struct rf_error *err)
{
    RF_CUPTI_PARAMS(params, CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues,
                    .pHostObject = s->config->host, .pCounterDataImage = s->data,
                    .counterDataImageSize = s->data_bytes, .rangeIndex = kernel,
                    .ppMetricNames = s->config->metrics, .numMetrics = s->config->metric_count,
                    .pMetricValues = values);
    RF_TRY(RF_CUPTI(s->cupti, err, cuptiProfilerHostEvaluateToGpuValues, &params));
    bool knows_any = false;
    for (size_t i = 0; i < s->config->metric_count; i++) {
        if (!isfinite(values[i]) || values[i] < 0)
            values[i] = RF_UNKNOWN;
        if (strcmp(s->config->metrics[i], RF_DURATION_METRIC) == 0)
            values[i] /= 1e9; /* CUPTI's unit of time is the nanosecond */
        knows_any |= rf_is_known(values[i]);
    }
    return knows_any ? RF_OK : RF_FAIL(err, RF_ERR_GPU, "CUPTI returned no finite value");
}

/* A new config on an old object is not documented to work, so each session has its own. */
bool rf_range_close(struct rf_range_session *s)
{
    RF_CUPTI_PARAMS(params, CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject,
                    .pRangeProfilerObject = s->object);
    if (s->object && s->cupti->cuptiRangeProfilerDisable(&params) != CUPTI_SUCCESS)
        return false;
    free(s->data);
    s->data = NULL;
    s->object = NULL;
    return true;
}
