/* What CUPTI must say about a card before it can count there. */
#include "gpu/counter_blockers.h"
#include "gpu/counting.h"

enum rf_status rf_counters_initialize(const struct rf_cupti *cupti, struct rf_versions *versions,
                                      struct rf_error *err)
{
    uint32_t version = 0;
    RF_TRY(RF_CUPTI(cupti, err, cuptiGetVersion, &version));
    RF_FORMAT(versions->cupti, "API %u", version);
    RF_CUPTI_PARAMS(start, CUpti_Profiler_Initialize_Params, pPriv, .pPriv = NULL);
    return RF_CUPTI(cupti, err, cuptiProfilerInitialize, &start);
}

static bool is_refusal(CUpti_Profiler_Support_Level level)
{
    return level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
           level == CUPTI_PROFILER_CONFIGURATION_DISABLED;
}

static enum rf_status check_support(const struct rf_cupti *cupti, CUdevice device,
                                    struct rf_error *err)
{
    RF_CUPTI_PARAMS(support, CUpti_Profiler_DeviceSupported_Params, api, .cuDevice = device,
                    .api = CUPTI_PROFILER_RANGE_PROFILING);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerDeviceSupported, &support));
    /* For any other level, such as "unknown" or CUPTI 13.3's "limited", trying will tell. */
    if (!is_refusal(support.isSupported))
        return RF_OK;

    const struct {
        CUpti_Profiler_Support_Level level;
        int code;
    } features[] = {
        {support.sli, RF_CUPTI_REFUSES_SLI},
        {support.vGpu, CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED},
        {support.confidentialCompute, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED},
        {support.cmp, CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED},
        {support.wsl, RF_CUPTI_REFUSES_WSL},
    };
    rf_error_set(err, "cuptiProfilerDeviceSupported says no");
    for (size_t i = 0; i < RF_COUNT(features); i++)
        if (is_refusal(features[i].level))
            err->vendor_code = (int)features[i].code;
    return RF_ERR_GPU;
}

enum rf_status rf_counters_inspect(const struct rf_cupti *cupti, CUdevice device, CUcontext context,
                                   struct rf_card *card, struct rf_availability *out,
                                   struct rf_error *err)
{
    RF_TRY(check_support(cupti, device, err));
    RF_CUPTI_PARAMS(chip, CUpti_Device_GetChipName_Params, pChipName,
                    .deviceIndex = (size_t)card->device.index);
    RF_TRY(RF_CUPTI(cupti, err, cuptiDeviceGetChipName, &chip));
    RF_COPY(card->device.chip, chip.pChipName);

    RF_CUPTI_PARAMS(query, CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage,
                    .ctx = context);
    RF_TRY(RF_CUPTI(cupti, err, cuptiProfilerGetCounterAvailability, &query));
    out->bytes = query.counterAvailabilityImageSize;
    out->image = query.pCounterAvailabilityImage = calloc(1, out->bytes);
    RF_NEED_MEMORY(out->image, err);
    return RF_CUPTI(cupti, err, cuptiProfilerGetCounterAvailability, &query);
}

void rf_counters_explain(const struct rf_card *card, struct rf_error *failure)
{
    struct rf_host_facts facts = rf_host_facts_read("/proc");
    facts.is_mig = card->is_mig;
    facts.is_vgpu = card->is_vgpu;
    rf_blocker_explain(&facts, failure);
}
