/* One range profiler session: begin, the launches, stop, decode, read, close. gpu/counting.h
 * decides how it is used. */
#pragma once

#include "gpu/cupti.h"

/* The caller sets the fields up to `pushes_range` and zeroes the rest. */
struct rf_range_session {
    const struct rf_cupti *cupti;
    struct rf_cupti_config *config;
    size_t most_kernels;
    CUpti_ProfilerRange range; /* automatic, one per kernel; or the user's, which must be pushed */
    CUpti_ProfilerReplayMode replay;
    bool pushes_range;
    CUpti_RangeProfiler_Object *object;
    uint8_t *data;
    size_t data_bytes;
};

/* It is not documented which of its calls refuses access. Only close follows a failure. */
enum rf_status rf_range_begin(struct rf_range_session *session, CUcontext context,
                              struct rf_error *err);

/* RF_ERR_UNAVAILABLE if CUPTI wants the launches made again for another pass. */
enum rf_status rf_range_stop(const struct rf_range_session *session, struct rf_error *err);

/* Fails if there was no kernel, or if one was dropped. */
enum rf_status rf_range_decode(const struct rf_range_session *session, size_t *kernels,
                               struct rf_error *err);

/* In the config's order and in base units. A unit shared between MIG slices reads unknown. */
enum rf_status rf_range_read(const struct rf_range_session *session, size_t kernel,
                             double values[RF_MAX_METRICS], struct rf_error *err);

/* False if CUPTI would not let go. It may then still use the config, which must not be freed. */
bool rf_range_close(struct rf_range_session *session);
