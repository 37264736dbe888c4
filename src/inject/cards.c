#include "inject/cards.h"

#include "gpu/sensors.h"

struct card {
    _Atomic bool is_wanted;
    _Atomic bool is_described;
    struct rf_card card;
    struct rf_sensors *sensors;
    double sampled_at_s;
    double metered_from_s, metered_at_s;
    double watched_s;
    struct rf_activity active_s;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct card cards[RF_MAX_DEVICES];
static _Atomic bool watches_activity;

static void enter(const struct card *card)
{
    const struct rf_card_entry entry = {card->card.device, card->card.versions};
    rf_journal_add(RF_ENTRY_CARD, &entry, NULL);
}

/* The counter moves every 0.1 s, so a shorter time than this would be over 5% out. */
static const double least_energy_s = 2;

static void read_energy(struct card *card, double least_interval_s)
{
    struct rf_device *device = &card->card.device;
    if (rf_now_s() - card->metered_at_s < least_interval_s)
        return;
    const double joules = rf_sensors_energy_j(card->sensors);
    card->metered_at_s = rf_now_s();
    const double seconds = card->metered_at_s - card->metered_from_s;
    if (rf_is_known(joules) && !rf_is_known(device->energy_from_j)) {
        device->energy_from_j = joules;
        device->energy_from_unix_s = rf_unix_s();
        card->metered_from_s = card->metered_at_s;
    } else if (joules > device->energy_from_j && seconds >= least_energy_s) {
        device->energy_j = joules - device->energy_from_j;
        device->energy_s = seconds;
        enter(card);
    }
}

void rf_cards_describe(uint32_t device)
{
    struct card *card = &cards[device];
    if (card->is_described)
        return;
    RF_LOCK_TO_END(&lock);
    if (!card->is_described) {
        struct rf_error err;
        if (rf_driver_describe(&rf_host.driver, (int)device, &card->card, &err) == RF_OK)
            card->sensors = rf_sensors_open(&card->card);
        else
            rf_host_report_loss("device %u could not be described: %s", device, err.message);
        if (rf_host.phase == RF_OPEN)
            read_energy(card, 0);
        enter(card);
        card->is_described = true;
    }
}

void rf_cards_want(uint32_t device)
{
    atomic_store_explicit(&cards[device].is_wanted, true, memory_order_relaxed);
}

struct rf_card rf_cards_get(uint32_t device)
{
    RF_LOCK_TO_END(&lock);
    return cards[device].card;
}

void rf_cards_learn(uint32_t device, const struct rf_card *learnt)
{
    struct rf_card *card = &cards[device].card;
    RF_LOCK_TO_END(&lock);
    memcpy(card->device.chip, learnt->device.chip, sizeof card->device.chip);
    memcpy(card->versions.cupti, learnt->versions.cupti, sizeof card->versions.cupti);
    enter(&cards[device]);
}

void rf_cards_watch_activity(void)
{
    watches_activity = true;
}

static void sample_activity(struct card *card, double least_interval_s)
{
    const double now_s = rf_now_s();
    const double interval_s = now_s - card->sampled_at_s;
    if (interval_s < least_interval_s)
        return;
    const struct rf_activity mean = rf_sensors_activity(card->sensors);
    card->sampled_at_s = now_s;
    if (!rf_is_known(mean.tensor) && !rf_is_known(mean.dram))
        return;
    card->watched_s += interval_s;
    card->active_s.tensor += mean.tensor * interval_s;
    card->active_s.dram += mean.dram * interval_s;
    card->card.device.tensor_active = card->active_s.tensor / card->watched_s;
    card->card.device.dram_active = card->active_s.dram / card->watched_s;
    enter(card);
}

void rf_cards_update(bool is_last)
{
    /* GPM refreshes every 0.1 s. */
    const double least_interval_s = is_last ? 0.11 : 0.5;
    for (uint32_t device = 0; device < RF_MAX_DEVICES; device++) {
        if (cards[device].is_wanted)
            rf_cards_describe(device);
        if (!cards[device].is_described)
            continue;
        RF_LOCK_TO_END(&lock);
        read_energy(&cards[device], is_last ? 0 : 1);
        if (watches_activity)
            sample_activity(&cards[device], least_interval_s);
    }
}
