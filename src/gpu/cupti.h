/* The CUPTI calls that counting needs, and its host-side configuration.  */
#pragma once

#include <cupti_callbacks.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <cupti_version.h>

#include "catalog/counter_plan.h"
#include "gpu/find_library.h"

/* clang-format off */
#define RF_CUPTI_CALLS(X) \
    X(cuptiGetVersion) X(cuptiGetResultString) X(cuptiDeviceGetChipName) \
    X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) \
    X(cuptiProfilerInitialize) X(cuptiProfilerDeInitialize) X(cuptiProfilerDeviceSupported) \
    X(cuptiProfilerGetCounterAvailability) \
    X(cuptiProfilerHostInitialize) X(cuptiProfilerHostDeinitialize) \
    X(cuptiProfilerHostConfigAddMetrics) X(cuptiProfilerHostGetConfigImageSize) \
    X(cuptiProfilerHostGetConfigImage) X(cuptiProfilerHostGetNumOfPasses) \
    X(cuptiProfilerHostEvaluateToGpuValues) \
    X(cuptiRangeProfilerEnable) X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerSetConfig) \
    X(cuptiRangeProfilerGetCounterDataSize) X(cuptiRangeProfilerCounterDataImageInitialize) \
    X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) \
    X(cuptiRangeProfilerPushRange) X(cuptiRangeProfilerPopRange) \
    X(cuptiRangeProfilerDecodeData) X(cuptiRangeProfilerGetCounterDataInfo)
/* clang-format on */

struct rf_cupti {
    RF_CUPTI_CALLS(RF_DECLARE_CALL)
};

/* Declares zeroed parameters, sized up to their `last` field in CUPTI 12.6 to 13.0. Later headers
 * append fields, and an older library refuses a size that it does not know. */
#define RF_CUPTI_PARAMS(name, type, last, ...) \
    type name = {.structSize = CUPTI_PROFILER_STRUCT_SIZE(type, last), __VA_ARGS__}

/* For any table of calls that has cuptiGetResultString. */
#define RF_CUPTI(cupti, err, call, ...) \
    rf_cupti_check((cupti)->cuptiGetResultString, (cupti)->call(__VA_ARGS__), #call, err)

enum rf_status rf_cupti_load(struct rf_cupti *cupti, int driver_version, struct rf_error *err);

/* For a guest in another's process, with a table of its own. Every table is bound in the same copy
 * of CUPTI. */
enum rf_status rf_cupti_bind(const struct rf_symbol *table, void *calls, int driver_version,
                             struct rf_error *err);

enum rf_status rf_cupti_check(__typeof__(cuptiGetResultString) *name_of, CUptiResult result,
                              const char *call, struct rf_error *err);

/* A set of metrics scheduled into passes. Making one needs no GPU. */
struct rf_cupti_config {
    CUpti_Profiler_Host_Object *host;
    const char *metrics[RF_MAX_METRICS]; /* those accepted; they point into the list given */
    size_t metric_count;
    uint8_t *image;
    size_t image_bytes;
    size_t passes;
};

/* Takes the metrics whose bits are in `chosen`, but leaves out those that this card does not offer,
 * as on a MIG slice. `availability` may be NULL. rf_cupti_config_free is needed after a failure
 * too. */
enum rf_status rf_cupti_config_make(const struct rf_cupti *cupti, const char *chip,
                                    const uint8_t *availability, const struct rf_metric_list *list,
                                    uint64_t chosen, struct rf_cupti_config *out,
                                    struct rf_error *err);
void rf_cupti_config_free(const struct rf_cupti *cupti, struct rf_cupti_config *config);
