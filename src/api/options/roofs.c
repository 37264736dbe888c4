#include "api/options/roofs.h"

#include "base/say.h"
#include "catalog/devices.h"
#include "run/merge.h"
#include "run/redact.h"

/* The run of a dead card has no measurement, and is evidence all the same. */
static enum rf_status load(const struct rf_request *request, const char *path, struct rf_run **out,
                           struct rf_error *err)
{
    RF_TRY(rf_run_load(path, out, err));
    const bool lists_cards = strcmp((*out)->source, "bench") == 0 && (*out)->device_count > 0;
    if ((*out)->measurement_count == 0 && !lists_cards)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%s holds no measured roofs; give a run that `rafter bench` saved", path);
    if (request->redacts)
        rf_run_redact(*out);
    return RF_OK;
}

enum rf_status rf_given_runs_read(const struct rf_request *request, struct rf_given_runs *out,
                                  struct rf_error *err)
{
    *out =
        (struct rf_given_runs){.runs = calloc(request->roofs.count + 1, sizeof(struct rf_run *))};
    RF_NEED_MEMORY(out->runs, err);
    for (size_t i = 0; i < request->roofs.count; i++)
        RF_TRY(load(request, request->roofs.items[i], &out->runs[out->count++], err));
    if (out->count == 0)
        return RF_OK;
    /* A profile of the user's own brings its floors and its power limit. */
    const char *gpu = request->gpu;
    return rf_measured_cards_judge((const struct rf_run *const *)out->runs, out->count,
                                   gpu && rf_is_profile_path(gpu) ? gpu : NULL, &out->judged, err);
}

void rf_given_runs_free(struct rf_given_runs *given)
{
    for (size_t i = 0; i < given->count; i++)
        rf_run_free(given->runs[i]);
    free(given->runs);
    free(given->judged.cards);
}

static bool has_rates(const struct rf_measured_card *card)
{
    RF_EACH (m, card->run->measurements, card->run->measurement_count)
        if (m->device == card->device && m->outcome == RF_MEASURED)
            return true;
    return false;
}

/* A card's finding goes with it as its failure, for the report to name. */
static enum rf_status add_card(struct rf_run **roofs, const struct rf_measured_card *card,
                               struct rf_error *err)
{
    if (*roofs)
        RF_TRY(rf_run_append_card(*roofs, card->run, card->device, err));
    else
        RF_NEED_MEMORY(*roofs = rf_run_of_card(card->run, card->device), err);
    if (card->verdict != RF_FAILS)
        return RF_OK;
    struct rf_device *device = &(*roofs)->devices[(*roofs)->device_count - 1];
    RF_COPY(device->failure, card->finding);
    if ((*roofs)->device_count == 1)
        rf_say("warning: the roofs are those of a card that falls short: %s, %s", card->name,
               card->finding);
    return RF_OK;
}

/* Each rate passed its own check, so those of a faulty card serve where there is no other. */
static enum rf_status pick_cards(const struct rf_measured_cards *judged, struct rf_run **out,
                                 struct rf_error *err)
{
    const struct rf_measured_card *first = judged->cards;
    for (int worth = RF_OF_THE_CARD; worth >= RF_WORTHLESS; worth--)
        RF_EACH (card, first, judged->count)
            if ((int)card->worth == worth && has_rates(card) && !card->was_slowed_by_another)
                RF_TRY(add_card(out, card, err));
    if (*out || judged->count == 0)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT, "--roofs holds no roofs that can be used; %s, %s",
                   first->name, first->finding);
}

enum rf_status rf_given_roofs_read(const struct rf_request *request, struct rf_run **out,
                                   struct rf_error *err)
{
    RF_AUTO(rf_given_runs_free) struct rf_given_runs given = {0};
    *out = NULL;
    RF_TRY(rf_given_runs_read(request, &given, err));
    return pick_cards(&given.judged, out, err);
}
