#include "inject/card_counters.h"

#include "gpu/counting.h"
#include "inject/cards.h"

static struct {
    pthread_mutex_t starting;
    bool has_tried;
    bool has_started;
    enum rf_status status; /* of the trial and the start, with its message */
    struct rf_error failure;
    rf_set_mask forbidden;
    struct rf_cupti cupti;
    struct rf_versions versions;
    struct rf_counting *cards[RF_MAX_DEVICES];
} counters = {.starting = PTHREAD_MUTEX_INITIALIZER};

static enum rf_status try_in_child(uint32_t device, struct rf_error *err)
{
    RF_TRY(rf_cupti_load(&counters.cupti, rf_host.driver_version, err));
    const struct rf_trial trial = rf_trial_in_child(device);
    if (rf_host.settings.omits_sass || !trial.has_survived_sass)
        counters.forbidden |= RF_SET_BIT(RF_SASS_SET);
    if (!rf_host.settings.replays)
        counters.forbidden |= RF_SET_BIT(RF_REPLAY_SET);
    *err = trial.failure;
    return trial.has_counted ? RF_OK : RF_ERR_UNAVAILABLE;
}

enum rf_status rf_counters_try(uint32_t device, struct rf_error *err)
{
    RF_LOCK_TO_END(&counters.starting);
    if (!counters.has_tried)
        counters.status = try_in_child(device, &counters.failure);
    counters.has_tried = true;
    *err = counters.failure;
    return counters.status;
}

enum rf_status rf_counters_start(struct rf_error *err)
{
    RF_LOCK_TO_END(&counters.starting);
    if (!counters.has_started && counters.status == RF_OK)
        counters.status =
            rf_counters_initialize(&counters.cupti, &counters.versions, &counters.failure);
    counters.has_started = true;
    *err = counters.failure;
    return counters.status;
}

static enum rf_status explained(enum rf_status status, uint32_t device, struct rf_error *err)
{
    if (status != RF_OK && err->vendor_code != 0) {
        const struct rf_card card = rf_cards_get(device);
        rf_counters_explain(&card, err);
    }
    return status;
}

static enum rf_status prepare(struct rf_counting *counting, uint32_t device, CUcontext context,
                              struct rf_error *err)
{
    static struct rf_metrics_entry entry;
    struct rf_card card = rf_cards_get(device);
    memcpy(card.versions.cupti, counters.versions.cupti, sizeof card.versions.cupti);
    const enum rf_status status = rf_counting_prepare(
        counting, &counters.cupti, &rf_host.settings.sets, (CUdevice)device, context, &card, err);
    rf_cards_learn(device, &card);
    RF_TRY(status);
    entry = (struct rf_metrics_entry){device, counting->sets->metrics};
    rf_journal_add(RF_ENTRY_METRICS, &entry, NULL);
    counting->retired |= counters.forbidden;
    return RF_OK;
}

/* NULL if the card cannot count. */
static struct rf_counting *open_card(uint32_t device, CUcontext context, struct rf_error *err)
{
    if (counters.cards[device])
        return counters.cards[device];
    struct rf_counting *counting = calloc(1, sizeof *counting);
    const enum rf_status status =
        counting ? prepare(counting, device, context, err) : RF_FAIL_NO_MEMORY(err);
    if (explained(status, device, err) == RF_OK)
        return counters.cards[device] = counting;
    if (counting)
        rf_counting_free(counting);
    free(counting);
    return NULL;
}

rf_set_mask rf_counters_retired(uint32_t device)
{
    return counters.cards[device] ? counters.cards[device]->retired : counters.forbidden;
}

void rf_counters_retire(uint32_t device, int set)
{
    counters.cards[device]->retired |= RF_SET_BIT(set);
}

/* No other set is of use without the survey. */
static enum rf_status close_count(enum rf_status status, uint32_t device, struct rf_error *err)
{
    struct rf_counting *counting = counters.cards[device];
    if (!rf_counting_close(counting))
        return RF_FAIL(err, RF_ERR_UNAVAILABLE, "CUPTI's range profiler could not be disabled");
    if (explained(status, device, err) == RF_OK)
        return RF_OK;
    return counting->retired & RF_SET_BIT(RF_SURVEY_SET) ? RF_ERR_UNAVAILABLE : RF_ERR_GPU;
}

enum rf_status rf_counters_begin(struct rf_count_result *count, CUcontext context,
                                 struct rf_error *err)
{
    struct rf_counting *counting = open_card(count->device, context, err);
    if (!counting)
        return RF_ERR_UNAVAILABLE;
    count->chip = counting->sets;
    /* One to spare, so that a launch with more kernels than expected is told from a full image. */
    const enum rf_status status =
        rf_counting_begin(counting, context, count->set, count->kernels + 1, err);
    return status == RF_OK ? RF_OK : close_count(status, count->device, err);
}

static enum rf_status read_samples(struct rf_count_result *count, struct rf_error *err)
{
    struct rf_counting *counting = counters.cards[count->device];
    size_t kernels;
    RF_TRY(rf_counting_end(counting, &kernels, err));
    if (kernels != count->kernels)
        return RF_FAIL(err, RF_ERR_GPU, "CUPTI counted %zu kernels in a launch of %zu", kernels,
                       count->kernels);
    count->seconds = 0;
    for (size_t kernel = 0; kernel < kernels; kernel++) {
        struct rf_sample_entry sample = {0};
        RF_TRY(rf_counting_read(counting, kernel, sample.values, err));
        rf_journal_add(RF_ENTRY_SAMPLE, &sample, NULL);
        memcpy(count->values, sample.values, sizeof count->values);
        count->seconds += rf_sets_value(counting->sets, sample.values, RF_DURATION_METRIC);
    }
    return count->seconds > 0 || count->set == RF_SASS_SET
               ? RF_OK
               : RF_FAIL(err, RF_ERR_GPU, "CUPTI gave the launch no duration");
}

enum rf_status rf_counters_end(struct rf_count_result *count, struct rf_error *err)
{
    return close_count(read_samples(count, err), count->device, err);
}

void rf_counters_abandon(uint32_t device)
{
    rf_counting_close(counters.cards[device]);
}
