/* Counting one launch, in each of CUPTI's ways. */
#include "catalog/counted_work.h"
#include "lab.h"

struct attempt {
    struct lab *lab;
    struct lab_count *count;
    bool has_begun;
    double launched_s;
    enum rf_status card_status;
};

enum rf_status lab_start_profiler(struct lab *lab)
{
    return rf_counters_initialize(&lab->cupti, &lab->gpu->card.versions, lab->err);
}

enum rf_status lab_inspect_card(struct lab *lab)
{
    struct rf_gpu *gpu = lab->gpu;
    const enum rf_status status = rf_counters_inspect(&lab->cupti, gpu->device, gpu->context,
                                                      &gpu->card, &lab->availability, lab->err);
    lab->sets = rf_sets_for_chip(&lab->catalog, gpu->card.device.chip);
    if (status == RF_OK && !lab->sets)
        return RF_FAIL(lab->err, RF_ERR_UNAVAILABLE, "rafter has no counter plan for %s",
                       gpu->card.device.chip);
    return status;
}

enum rf_status lab_configure(struct lab *lab, int set)
{
    if (lab->configs[set].image)
        return RF_OK;
    return rf_cupti_config_make(&lab->cupti, lab->gpu->card.device.chip, lab->availability.image,
                                &lab->sets->metrics, lab->sets->sets[set].metrics,
                                &lab->configs[set], lab->err);
}

static struct rf_range_session session_for(struct lab *lab, struct lab_way way)
{
    /* One range to spare, so that too many are told from a full image. */
    return (struct rf_range_session){
        .cupti = &lab->cupti,
        .range = way.has_user_range ? CUPTI_UserRange : CUPTI_AutoRange,
        .replay = way.replays_kernels ? CUPTI_KernelReplay : CUPTI_UserReplay,
        .config = &lab->configs[way.set],
        .most_kernels = (way.kernels ? way.kernels : 1) + 1,
        .pushes_range = lab->pushes_range || way.has_user_range};
}

static void clear_values(struct lab_count *count)
{
    count->failure = (struct rf_error){0};
    count->ranges = 0;
    for (size_t i = 0; i < RF_MAX_METRICS; i++)
        count->values[i] = RF_UNKNOWN;
}

static enum rf_status read_ranges(const struct lab *lab, struct lab_count *count)
{
    const struct rf_range_session *session = &count->session;
    RF_TRY(rf_range_stop(&count->session, &count->failure));
    RF_TRY(rf_range_decode(session, &count->ranges, &count->failure));
    for (size_t range = 0; range < count->ranges; range++) {
        double values[RF_MAX_METRICS];
        RF_TRY(rf_range_read(session, range, values, &count->failure));
        for (size_t i = 0; i < session->config->metric_count; i++) {
            double *sum = &count->values[rf_sets_position(lab->sets, session->config->metrics[i])];
            *sum = values[i] + (range ? *sum : 0);
        }
    }
    return RF_OK;
}

static void begin(struct attempt *a)
{
    a->has_begun =
        rf_range_begin(&a->count->session, a->lab->gpu->context, &a->count->failure) == RF_OK;
    a->launched_s = rf_now_s();
}

static void end(struct attempt *a)
{
    struct lab *lab = a->lab;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    a->card_status = rf_gpu_finish(lab->gpu, lab->err);
    a->count->launch_s = rf_now_s() - a->launched_s;
    if (lab->gpu->driver.cuMemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS)
        a->count->free_bytes = (double)free_bytes;
    if (a->has_begun)
        read_ranges(lab, a->count);
    if (!rf_range_close(&a->count->session))
        a->card_status = RF_FAIL(lab->err, RF_ERR_GPU, "CUPTI's profiler could not be disabled");
}

/* The count that the next launch call is to make. */
static struct attempt *armed;

/* CUPTI's own launches, within that call, are let through. */
static void CUPTIAPI on_launch(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data)
{
    static _Thread_local int depth;
    (void)user;
    (void)domain;
    (void)id;
    const bool is_entry = ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER;
    depth += is_entry;
    if (armed && depth == 1)
        (is_entry ? begin : end)(armed);
    depth -= !is_entry;
}

static enum rf_status subscribe(struct lab *lab)
{
    static CUpti_SubscriberHandle subscriber;
    if (subscriber)
        return RF_OK;
    RF_TRY(LAB_CUPTI(lab, cuptiSubscribe, &subscriber, on_launch, NULL));
    RF_TRY(LAB_CUPTI(lab, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                     CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
    return LAB_CUPTI(lab, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                     CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch);
}

enum rf_status lab_count(struct lab *lab, struct lab_way way, lab_launch launch, void *user,
                         struct lab_count *out)
{
    RF_TRY(lab_configure(lab, way.set));
    if (way.is_from_callback)
        RF_TRY(subscribe(lab));
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    *out = (struct lab_count){.session = session_for(lab, way), .free_bytes = RF_UNKNOWN};
    clear_values(out);
    struct attempt attempt = {.lab = lab, .count = out};
    const double start_s = rf_now_s();
    if (way.is_from_callback)
        armed = &attempt;
    else
        begin(&attempt);
    const enum rf_status status = launch(lab, user);
    armed = NULL;
    if (!way.is_from_callback)
        end(&attempt);
    out->seconds = rf_now_s() - start_s;
    if (!attempt.has_begun && !out->failure.message[0])
        rf_error_set(&out->failure, "CUPTI made no callback for the launch");
    return status != RF_OK ? status : attempt.card_status;
}

/* As NVIDIA's callback sample does: the image is reset, and SetConfig is not repeated. */
static enum rf_status restart(struct lab_count *kept)
{
    const struct rf_range_session *s = &kept->session;
    RF_CUPTI_PARAMS(image, CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData,
                    .pRangeProfilerObject = s->object, .counterDataSize = s->data_bytes,
                    .pCounterData = s->data);
    RF_TRY(
        RF_CUPTI(s->cupti, &kept->failure, cuptiRangeProfilerCounterDataImageInitialize, &image));
    RF_CUPTI_PARAMS(start, CUpti_RangeProfiler_Start_Params, pRangeProfilerObject,
                    .pRangeProfilerObject = s->object);
    RF_TRY(RF_CUPTI(s->cupti, &kept->failure, cuptiRangeProfilerStart, &start));
    RF_CUPTI_PARAMS(push, CUpti_RangeProfiler_PushRange_Params, pRangeName,
                    .pRangeProfilerObject = s->object, .pRangeName = "launch");
    return s->pushes_range ? RF_CUPTI(s->cupti, &kept->failure, cuptiRangeProfilerPushRange, &push)
                           : RF_OK;
}

enum rf_status lab_count_keeping(struct lab *lab, lab_launch launch, void *user,
                                 struct lab_count *kept)
{
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    clear_values(kept);
    const double start_s = rf_now_s();
    const bool is_first = !kept->session.object;
    if (is_first)
        kept->session = session_for(lab, (struct lab_way){.set = RF_SURVEY_SET});
    const enum rf_status begun =
        is_first ? rf_range_begin(&kept->session, lab->gpu->context, &kept->failure)
                 : restart(kept);
    RF_TRY(launch(lab, user));
    RF_TRY(rf_gpu_finish(lab->gpu, lab->err));
    if (begun == RF_OK)
        read_ranges(lab, kept);
    kept->seconds = rf_now_s() - start_s;
    return RF_OK;
}

enum rf_status lab_count_either_way(struct lab *lab, struct lab_way way)
{
    double increments;
    struct lab_count plain;
    struct lab_count pushed = {0};
    RF_TRY(lab_increment(lab, NULL));
    RF_TRY(lab_count(lab, way, lab_increment, NULL, &plain));
    if (plain.failure.message[0]) {
        lab->pushes_range = true;
        RF_TRY(lab_count(lab, way, lab_increment, NULL, &pushed));
    }
    RF_TRY(lab_take_increments(lab, &increments));
    if (lab->pushes_range && pushed.failure.message[0]) {
        *lab->err = plain.failure;
        return RF_ERR_GPU;
    }
    lab_print(json_pack("{s:s, s:s, s:b}", "chip", lab->gpu->card.device.chip, "cupti",
                        lab->gpu->card.versions.cupti, "pushes_range", lab->pushes_range));
    return RF_OK;
}

enum rf_status lab_prove(struct lab *lab, struct lab_way way)
{
    RF_TRY(lab_start_profiler(lab));
    RF_TRY(lab_inspect_card(lab));
    return lab_count_either_way(lab, way);
}

json_t *lab_counters(const struct lab *lab, const double values[RF_MAX_METRICS])
{
    json_t *counters = json_object();
    for (size_t i = 0; i < lab->sets->metrics.count; i++)
        if (rf_is_known(values[i]))
            json_object_set_new(counters, lab->sets->metrics.names[i], lab_number(values[i]));
    return counters;
}

double lab_ops(const struct lab *lab, const double values[RF_MAX_METRICS], enum rf_path path)
{
    struct rf_counter items[RF_MAX_METRICS];
    struct rf_counters counters = {items, 0};
    for (size_t i = 0; i < lab->sets->metrics.count; i++)
        if (rf_is_known(values[i]))
            items[counters.count++] = (struct rf_counter){lab->sets->metrics.names[i], values[i]};
    const struct rf_device *device = &lab->gpu->card.device;
    return rf_counts_evaluate(device, &counters, RF_PATH_BIT(path)).work.ops[path];
}
