#include "gpu/count_workload.h"

#include "gpu/driver.h"

/* A counter image has room for this many, so bench's, which may be kept, are held small. */
enum { MOST_KERNELS = 64, MOST_KERNELS_OF_A_PROBE = 8 };

struct rf_profiler {
    struct rf_cupti cupti;
    bool is_initialized;
    struct rf_set_catalog catalog;
    struct rf_counting counting;
    struct rf_error blocked;                  /* why nothing can be counted; empty while it can */
    struct rf_error retirements[RF_MAX_SETS]; /* why each retired set is */
};

/* One launch under one set. */
struct sample {
    double values[RF_MAX_METRICS]; /* totals of its kernels */
    size_t kernels;
    enum rf_status status; /* of the counting, which is not the launch's */
    struct rf_error failure;
    bool is_blocked;
};

/* A workload's counted launches. */
struct count {
    struct rf_gpu *gpu;
    const struct rf_workload *workload;
    struct rf_error *err;
    struct sample survey;
    int misses; /* launches that were unlike the survey's */
};

static enum rf_status initialize(struct rf_gpu *gpu, struct rf_error *err)
{
    struct rf_profiler *profiler = gpu->profiler;
    RF_TRY(rf_counters_initialize(&profiler->cupti, &gpu->card.versions, err));
    profiler->is_initialized = true;
    return rf_counting_prepare(&profiler->counting, &profiler->cupti, &profiler->catalog,
                               gpu->device, gpu->context, &gpu->card, err);
}

enum rf_status rf_gpu_start_counting(struct rf_gpu *gpu, struct rf_error *err)
{
    if (gpu->profiler)
        return RF_OK;
    struct rf_profiler *profiler = gpu->profiler = calloc(1, sizeof *profiler);
    RF_NEED_MEMORY(profiler, err);
    if (rf_set_catalog_load(&profiler->catalog, &profiler->blocked) == RF_OK &&
        rf_cupti_load(&profiler->cupti, gpu->driver_version, &profiler->blocked) == RF_OK &&
        initialize(gpu, &profiler->blocked) == RF_ERR_GPU)
        rf_counters_explain(&gpu->card, &profiler->blocked);
    return RF_OK;
}

static enum rf_status observe_launch(const struct count *c, int set, struct sample *out)
{
    struct rf_counting *counting = &c->gpu->profiler->counting;
    const size_t most_kernels = c->workload->is_foreign ? MOST_KERNELS : MOST_KERNELS_OF_A_PROBE;
    out->status = rf_counting_begin(counting, c->gpu->context, set, most_kernels, &out->failure);
    out->is_blocked = out->status != RF_OK;
    if (out->is_blocked)
        return RF_OK;
    RF_TRY(rf_workload_launch(c->gpu, c->workload, c->err));
    RF_TRY(rf_driver_finish(&c->gpu->driver, c->err));
    out->status = rf_counting_end(counting, &out->kernels, &out->failure);
    out->is_blocked = out->status == RF_ERR_UNAVAILABLE;
    for (size_t kernel = 0; out->status == RF_OK && kernel < out->kernels; kernel++) {
        double values[RF_MAX_METRICS];
        out->status = rf_counting_read(counting, kernel, values, &out->failure);
        for (size_t i = 0; out->status == RF_OK && i < RF_MAX_METRICS; i++)
            out->values[i] += values[i];
    }
    if (out->status != RF_OK || !c->workload->image_folder)
        return RF_OK;
    return rf_counter_images_keep(counting, &c->gpu->card.device, c->workload, c->err);
}

static enum rf_status count_once(const struct count *c, int set, struct sample *out)
{
    struct rf_profiler *profiler = c->gpu->profiler;
    *out = (struct sample){0};
    const enum rf_status status = observe_launch(c, set, out);
    if (!rf_counting_close(&profiler->counting))
        rf_error_set(&profiler->blocked, "CUPTI's range profiler could not be disabled");
    return status;
}

/* Until a count has worked, the one after a failure marks its ranges the other way. */
static enum rf_status count_set(const struct count *c, int set, struct sample *out)
{
    struct rf_profiler *profiler = c->gpu->profiler;
    const struct rf_error *obstacle =
        profiler->blocked.message[0] ? &profiler->blocked : &profiler->retirements[set];
    if (obstacle->message[0]) {
        *out = (struct sample){.status = RF_ERR_GPU, .failure = *obstacle, .is_blocked = true};
        return RF_OK;
    }
    RF_TRY(count_once(c, set, out));
    if (!profiler->counting.has_counted && !profiler->blocked.message[0]) {
        struct sample other_way;
        RF_TRY(count_once(c, set, &other_way));
        if (other_way.status == RF_OK)
            *out = other_way;
    }
    if (out->status != RF_OK && out->failure.vendor_code != 0)
        rf_counters_explain(&c->gpu->card, &out->failure);
    if (profiler->counting.retired & RF_SET_BIT(set))
        profiler->retirements[set] = out->failure;
    return RF_OK;
}

static void fill_reading(const struct rf_chip_sets *chip, const struct rf_findings *findings,
                         struct rf_reading *out)
{
    for (size_t i = 0; i < chip->metrics.count; i++) {
        if (!rf_is_known(findings->values[i]))
            continue;
        out->values[out->metrics.count] = findings->values[i];
        rf_format(out->metrics.names[out->metrics.count++], RF_METRIC_NAME_BYTES, "%s",
                  chip->metrics.names[i]);
    }
}

static bool agrees_in(const char *metric, const struct count *c, const struct sample *sample)
{
    const struct rf_chip_sets *chip = c->gpu->profiler->counting.sets;
    return rf_durations_agree(rf_sets_value(chip, c->survey.values, metric),
                              rf_sets_value(chip, sample->values, metric));
}

/* rafter's own launches do equal work. Of a user's, cycles speak as well as seconds, since the
 * clock recovers from the timed load meanwhile. */
static bool is_like_survey(const struct count *c, const struct sample *sample)
{
    const struct rf_chip_sets *chip = c->gpu->profiler->counting.sets;
    const bool has_duration = rf_is_known(rf_sets_value(chip, sample->values, RF_DURATION_METRIC));
    return sample->kernels == c->survey.kernels &&
           (!c->workload->is_foreign || !has_duration || agrees_in(RF_DURATION_METRIC, c, sample) ||
            agrees_in(RF_SM_CYCLES_METRIC, c, sample));
}

/* One odd launch may be chance, and is counted again. */
static enum rf_status count_like_survey(struct count *c, int set, struct sample *out)
{
    for (; c->misses < RF_MOST_MISSES; c->misses++) {
        RF_TRY(count_set(c, set, out));
        if (out->status != RF_OK || is_like_survey(c, out))
            return RF_OK;
    }
    out->status = RF_FAIL(&out->failure, RF_ERR_CHECK,
                          "its launches differ in duration or in their number of kernels, so the "
                          "counts of one cannot be joined to another's");
    return RF_OK;
}

/* The SASS set comes last: it has no duration, so the others must show that launches are alike. */
static enum rf_status count_further_sets(struct count *c, struct rf_reading *out)
{
    const struct rf_chip_sets *chip = c->gpu->profiler->counting.sets;
    const rf_set_mask wanted = rf_sets_for_paths(chip, c->workload->counted_paths);
    struct rf_findings findings = {0};
    rf_findings_add(chip, &findings, RF_SURVEY_SET, c->survey.values);
    for (int set = chip->set_count - 1; set > RF_SURVEY_SET; set--) {
        if (!(wanted & RF_SET_BIT(set)))
            continue;
        struct sample sample;
        RF_TRY(count_like_survey(c, set, &sample));
        if (sample.status == RF_OK)
            rf_findings_add(chip, &findings, set, sample.values);
        else if (!out->uncounted.message[0])
            out->uncounted = sample.failure;
    }
    fill_reading(chip, &findings, out);
    return RF_OK;
}

enum rf_status rf_count_workload(struct rf_gpu *gpu, const struct rf_workload *workload,
                                 struct rf_reading *out, struct rf_error *err)
{
    *out = (struct rf_reading){0};
    RF_TRY(rf_gpu_start_counting(gpu, err));
    if (workload->is_foreign && !gpu->profiler->blocked.message[0])
        RF_TRY(rf_watch_for_graphs(gpu, &gpu->profiler->cupti, workload, &out->uncounted, err));
    if (out->uncounted.vendor_code != 0)
        rf_counters_explain(&gpu->card, &out->uncounted);
    if (out->uncounted.message[0])
        return RF_OK;

    struct count c = {.gpu = gpu, .workload = workload, .err = err};
    RF_TRY(count_set(&c, RF_SURVEY_SET, &c.survey));
    if (c.survey.status == RF_OK)
        return count_further_sets(&c, out);
    out->uncounted = c.survey.failure;
    out->is_blocked = c.survey.is_blocked;
    return RF_OK;
}

void rf_profiler_close(struct rf_profiler *profiler)
{
    if (!profiler)
        return;
    rf_counting_free(&profiler->counting);
    RF_CUPTI_PARAMS(stop, CUpti_Profiler_DeInitialize_Params, pPriv, .pPriv = NULL);
    if (profiler->is_initialized)
        profiler->cupti.cuptiProfilerDeInitialize(&stop);
    free(profiler);
}
