#include "gpu/counting.h"

enum rf_status rf_counting_prepare(struct rf_counting *counting, const struct rf_cupti *cupti,
                                   const struct rf_set_catalog *catalog, CUdevice device,
                                   CUcontext context, struct rf_card *card, struct rf_error *err)
{
    counting->cupti = cupti;
    RF_TRY(rf_counters_inspect(cupti, device, context, card, &counting->availability, err));
    memcpy(counting->chip, card->device.chip, sizeof counting->chip);
    counting->sets = rf_sets_for_chip(catalog, counting->chip);
    if (!counting->sets)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE,
                       "rafter has no counter plan for %s; a file in profiles/counters/ adds one",
                       counting->chip);
    return RF_OK;
}

/* The card's own availability image may schedule a set differently from the plan's test. */
static enum rf_status configure(struct rf_counting *counting, int set, struct rf_error *err)
{
    struct rf_cupti_config *config = &counting->configs[set];
    const struct rf_counter_set *wanted = &counting->sets->sets[set];
    if (config->passes == 0) {
        const enum rf_status status =
            rf_cupti_config_make(counting->cupti, counting->chip, counting->availability.image,
                                 &counting->sets->metrics, wanted->metrics, config, err);
        if (status != RF_OK) {
            rf_cupti_config_free(counting->cupti, config);
            return status;
        }
    }
    if (config->passes != 1 && set != RF_REPLAY_SET)
        return RF_FAIL(err, RF_ERR_UNAVAILABLE,
                       "the counters of the set '%s' take %zu passes on this card, and rafter runs "
                       "no kernel twice",
                       wanted->name, config->passes);
    return RF_OK;
}

/* NVIDIA's samples disagree on whether automatic ranges need a pushed one around them. */
static enum rf_status try_other_way_next(struct rf_counting *counting, enum rf_status status)
{
    if (status != RF_OK && !counting->has_counted)
        counting->pushes_range = !counting->pushes_range;
    return status;
}

enum rf_status rf_counting_begin(struct rf_counting *counting, CUcontext context, int set,
                                 size_t most_kernels, struct rf_error *err)
{
    const enum rf_status configured = configure(counting, set, err);
    if (configured != RF_OK) {
        counting->retired |= RF_SET_BIT(set);
        return configured;
    }
    counting->set = set;
    counting->session = (struct rf_range_session){
        .cupti = counting->cupti,
        .config = &counting->configs[set],
        .most_kernels = most_kernels,
        .range = CUPTI_AutoRange,
        .replay = set == RF_REPLAY_SET ? CUPTI_KernelReplay : CUPTI_UserReplay,
        .pushes_range = counting->pushes_range,
    };
    const enum rf_status status = rf_range_begin(&counting->session, context, err);
    counting->is_started = status == RF_OK;
    if (status != RF_OK && set != RF_REPLAY_SET && err->vendor_code == CUPTI_ERROR_NOT_SUPPORTED)
        rf_error_prefix(err, "CUPTI would not count without replaying the kernel");
    return try_other_way_next(counting, status);
}

static enum rf_status stop_and_decode(struct rf_counting *counting, size_t *kernels,
                                      struct rf_error *err)
{
    counting->is_started = false;
    const enum rf_status stopped = rf_range_stop(&counting->session, err);
    /* A pass may also be left unfinished for want of a pushed range, so that is tried first. */
    if (stopped == RF_ERR_UNAVAILABLE && (counting->has_counted || counting->pushes_range))
        counting->retired |= RF_SET_BIT(counting->set);
    RF_TRY(stopped);
    RF_TRY(rf_range_decode(&counting->session, kernels, err));
    counting->has_counted = true;
    return RF_OK;
}

enum rf_status rf_counting_end(struct rf_counting *counting, size_t *kernels, struct rf_error *err)
{
    return try_other_way_next(counting, stop_and_decode(counting, kernels, err));
}

enum rf_status rf_counting_read(const struct rf_counting *counting, size_t kernel,
                                double values[RF_MAX_METRICS], struct rf_error *err)
{
    const struct rf_cupti_config *config = counting->session.config;
    double read[RF_MAX_METRICS] = {0};
    RF_TRY(rf_range_read(&counting->session, kernel, read, err));
    for (size_t i = 0; i < RF_MAX_METRICS; i++)
        values[i] = RF_UNKNOWN;
    for (size_t i = 0; i < config->metric_count; i++)
        values[rf_sets_position(counting->sets, config->metrics[i])] = read[i];

    /* Their zeros would otherwise pass for a kernel with no vector arithmetic. */
    if (rf_sets_value(counting->sets, values, RF_INSTRUMENTED_METRIC) != 0)
        return RF_OK;
    for (size_t i = 0; i < RF_MAX_METRICS; i++)
        if (counting->sets->sets[RF_SASS_SET].metrics & RF_METRIC_BIT(i))
            values[i] = RF_UNKNOWN;
    if (counting->set == RF_SASS_SET)
        return RF_FAIL(err, RF_ERR_GPU,
                       "CUPTI did not instrument the kernel, so it saw no vector operations");
    return RF_OK;
}

bool rf_counting_close(struct rf_counting *counting)
{
    if (counting->is_started)
        rf_range_stop(&counting->session, &(struct rf_error){0});
    counting->is_started = false;
    return rf_range_close(&counting->session);
}

void rf_counting_free(struct rf_counting *counting)
{
    /* An object that could not be disabled may still use its config. */
    for (int set = 0; set < RF_MAX_SETS; set++)
        if (!counting->session.object || set != counting->set)
            rf_cupti_config_free(counting->cupti, &counting->configs[set]);
    free(counting->availability.image);
    counting->availability = (struct rf_availability){0};
}
