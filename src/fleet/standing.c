#include "fleet/standing.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/target.h"
#include "fleet/records.h"

/* A power limit leaves DRAM nearly alone, and explains only a lost clock. */
static bool is_slow_by_its_limit(const struct rf_fleet_card *card)
{
    const rf_cause_set causes = card->findings[RF_SLOW].causes;
    if (!card->findings[RF_CAPPED].detail || (causes & RF_CAUSE_BIT(RF_CAUSE_OTHER_PROCESS)))
        return false;
    for (size_t i = 0; i < card->rate_count; i++) {
        const struct rf_fleet_rate *rate = &card->rates[i];
        if (rate->cohort->level == RF_DRAM && rate->per_s < rate->cohort->range.floor_per_s &&
            !(rate->causes & RF_CAUSE_BIT(RF_CAUSE_LOW_POWER_LIMIT)))
            return false;
    }
    return true;
}

static void weigh(const struct rf_fleet_card *card, struct rf_standing *out)
{
    out->worth = RF_OF_THE_CARD;
    for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++) {
        const enum rf_worth left = problem == RF_SLOW && is_slow_by_its_limit(card)
                                       ? RF_OF_THAT_LIMIT
                                       : rf_problems[problem].worth;
        if (card->findings[problem].detail && left < out->worth) {
            out->worth = left;
            rf_card_finding(card, problem, out->doubt, sizeof out->doubt);
        }
    }
    if (card->device.other_processes > 0 && out->worth > RF_OF_THAT_TIME) {
        out->worth = RF_OF_THAT_TIME;
        rf_format(out->doubt, sizeof out->doubt, "another process was on the card");
    }
}

static bool has_invalid_result(const struct rf_run *run, int device)
{
    for (size_t i = 0; i < run->measurement_count; i++)
        if (run->measurements[i].device == device && run->measurements[i].outcome == RF_INVALID)
            return true;
    return false;
}

static struct rf_standing standing_of(const struct rf_fleet_card *card,
                                      const struct rf_run *const *runs)
{
    size_t device = card->position;
    for (; device >= (*runs)->device_count; runs++)
        device -= (*runs)->device_count;
    struct rf_standing standing = {
        .run = *runs,
        .device = (int)device,
        .verdict = rf_card_verdict(card),
        .throttles = card->findings[RF_THROTTLING].detail != NULL,
        .was_slowed_by_another =
            card->findings[RF_SLOW].causes & RF_CAUSE_BIT(RF_CAUSE_OTHER_PROCESS),
        .has_invalid_result = has_invalid_result(*runs, (int)device),
        .has_gemm_floor = rf_card_has_gemm_floor(card),
    };
    const struct rf_variant *variant = card->variant;
    const bool is_as_sold = rf_expectation_names(variant->expected, variant->name);
    rf_format(standing.model, sizeof standing.model, "%s",
              is_as_sold ? variant->expected->spec.id : variant->own.spec.id);
    weigh(card, &standing);
    rf_card_name(card, standing.name, sizeof standing.name);
    const enum rf_problem problem = rf_card_problem(card);
    if (problem == RF_PROBLEM_COUNT)
        return standing;
    const rf_cause_set causes = card->findings[problem].causes;
    standing.problem = rf_problems[problem].name;
    standing.cause = causes ? rf_cause_key(causes) : NULL;
    rf_card_finding(card, problem, standing.finding, sizeof standing.finding);
    return standing;
}

static enum rf_status judge(struct rf_fleet *fleet, const struct rf_run *const *runs,
                            size_t run_count, struct rf_standings *out, struct rf_error *err)
{
    for (size_t i = 0; i < run_count; i++)
        RF_TRY(rf_add_cards(fleet, runs[i], NULL, err));
    RF_TRY(rf_fleet_judge(fleet, err));
    if (!(out->cards = calloc(fleet->card_count + 1, sizeof *out->cards)))
        return RF_FAIL_NO_MEMORY(err);
    for (; out->count < fleet->card_count; out->count++)
        out->cards[out->count] = standing_of(fleet->cards[out->count], runs);
    return RF_OK;
}

enum rf_status rf_standings_of(const struct rf_run *const *runs, size_t run_count, const char *sold,
                               struct rf_standings *out, struct rf_error *err)
{
    const struct rf_fleet_options options = {
        .sold = sold, .allowance = RF_UNKNOWN, .cards = RF_UNKNOWN};
    struct rf_fleet *fleet;
    *out = (struct rf_standings){0};
    enum rf_status status = rf_fleet_new(&options, &fleet, err);
    if (status == RF_OK)
        status = judge(fleet, runs, run_count, out, err);
    rf_fleet_free(fleet);
    return status;
}

bool rf_standing_is_of(const struct rf_standing *card, const struct rf_spec *spec)
{
    const struct rf_device *device = rf_standing_device(card);
    if (!card->model[0] || spec->basis == RF_SPEC_ARCHITECTURE)
        return rf_device_is_of(device, spec);
    return strcmp(card->model, spec->id) == 0 || strcmp(device->name, spec->name) == 0;
}
