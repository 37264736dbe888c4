/* Each card counts once, however often it was measured. */

#include "fleet/judging_steps.h"

static const struct rf_fleet_card *card_at(const void *slot)
{
    return *(const struct rf_fleet_card *const *)slot;
}

static void sort_cards(struct rf_fleet *fleet, int (*compare)(const void *, const void *))
{
    if (fleet->card_count > 0)
        qsort(fleet->cards, fleet->card_count, sizeof(struct rf_fleet_card *), compare);
}

/* A card's runs together, the one that counts first: the newest that can be judged. */
static int by_identity(const void *first, const void *second)
{
    const struct rf_fleet_card *a = card_at(first);
    const struct rf_fleet_card *b = card_at(second);
    const int orders[] = {
        rf_cards_compare(&a->device, &b->device),
        RF_COMPARE(a->is_history, b->is_history),
        RF_COMPARE(a->is_empty, b->is_empty),
        RF_COMPARE(a->has_only_zeros, b->has_only_zeros),
        strcmp(b->created ? b->created : "", a->created ? a->created : ""),
    };
    for (size_t i = 0; i < RF_COUNT(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return RF_COMPARE(b->position, a->position);
}

static int by_place(const void *first, const void *second)
{
    const int order = rf_places_compare(&card_at(first)->device, &card_at(second)->device);
    return order ? order : RF_COMPARE(card_at(first)->position, card_at(second)->position);
}

void rf_mark_repeats(struct rf_fleet *fleet)
{
    sort_cards(fleet, by_identity);
    for (size_t i = 0, first = 0; i < fleet->card_count; i++) {
        struct rf_fleet_card *card = fleet->cards[i];
        const bool is_known = card->device.uuid[0] || card->device.host[0];
        if (!is_known || rf_cards_compare(&card->device, &fleet->cards[first]->device) != 0)
            first = i;
        if (first != i || card->is_history)
            card->later = fleet->cards[first];
    }
}

/* Whether the later run put the card to the test that it failed. */
static bool repeats_test(const struct rf_fleet_card *earlier, enum rf_problem problem)
{
    const struct rf_fleet_card *later = earlier->later;
    const bool is_loaded_alike = rf_load_was_repeated(earlier);
    if (problem == RF_HUNG || problem == RF_PROBE_FAILED || problem == RF_THROTTLING)
        return is_loaded_alike;
    if (problem != RF_SLOW)
        return true;
    const struct rf_cohort *failed = earlier->slowest.cohort;
    for (size_t i = 0; i < later->rate_count; i++) {
        const struct rf_cohort *tried = later->rates[i].cohort;
        if (tried->rung == failed->rung && tried->path == failed->path &&
            tried->level == failed->level && tried->is_standard >= failed->is_standard)
            return is_loaded_alike || failed->rung != RF_RUNG_SUSTAINED;
    }
    return false;
}

/* Measuring again clears a fault that was mended. Wrong answers come and go, so they stay. */
static void hand_on(const struct rf_fleet_card *replaced, enum rf_problem problem)
{
    const char *file = replaced->file ? replaced->file : "another run";
    if (!replaced->findings[problem].detail || rf_problems[problem].verdict != RF_FAILS ||
        replaced->later->findings[problem].detail)
        return;
    if (problem == RF_WRONG_ANSWER)
        rf_card_find(replaced->later, problem, 0, "in %s, %s", file,
                     replaced->findings[problem].detail);
    else if (!repeats_test(replaced, problem))
        rf_card_find(replaced->later, RF_INCOMPLETE, 0,
                     "%s in %s, by a test that its newest run does not repeat",
                     rf_problems[problem].name, file);
    else if (problem == rf_card_problem(replaced))
        rf_card_warn(replaced->later, "%s in %s, which does not count", rf_problems[problem].name,
                     file);
}

void rf_drop_repeats(struct rf_fleet *fleet)
{
    size_t kept = 0;
    for (size_t i = 0; i < fleet->card_count; i++) {
        struct rf_fleet_card *card = fleet->cards[i];
        if (!card->later) {
            fleet->cards[kept++] = card;
        } else if (!card->is_empty && !card->later->is_history) {
            for (int problem = 0; problem < RF_PROBLEM_COUNT; problem++)
                hand_on(card, problem);
            fleet->repeated_count++;
        }
    }
    fleet->card_count = kept;
    sort_cards(fleet, by_place);
}
