/* Holds each rate against its floor and against like cards. */
#include <stdlib.h>

#include "base/stats.h"
#include "fleet/card.h"

/* Two do not show the ordinary spread. */
enum { FEWEST_PEERS = 3 };

/* Healthy cards lie within about 5% of their median. */
static const double least_allowance = 0.10;
static const double most_allowance = 0.20;

/* A copy also depends on the host's memory and switches. Half the lanes still cost more. */
static const double link_allowance = 0.40;

/* Of an even count the upper middle one, so that a slow half does not drag it down. */
static double median_of(double *values, size_t count)
{
    rf_sort_ascending(values, count);
    return count >= FEWEST_PEERS ? values[count / 2] : RF_UNKNOWN;
}

/* Faults only slow a card, so the fast side shows the ordinary spread alone. For normal noise, 2.5
 * times the 99th percentile's lead is 5.8 sigma, which a million rates are unlikely to reach. */
static double allowance_of(const struct rf_fleet *fleet, const struct rf_cohort *cohort)
{
    const double lead = cohort->rates[cohort->count * 99 / 100] / cohort->median - 1;
    const double own = rf_known_or(fleet->options.allowance,
                                   fmin(fmax(2.5 * lead, least_allowance), most_allowance));
    return cohort->level >= RF_HOST_TO_DEVICE ? fmax(own, link_allowance) : own;
}

static void collect_rates(struct rf_fleet *fleet, bool only_counts)
{
    for (size_t i = 0; i < fleet->card_count; i++) {
        const struct rf_fleet_card *card = fleet->cards[i];
        for (size_t r = 0; r < card->rate_count && !card->later; r++) {
            struct rf_cohort *cohort = card->rates[r].cohort;
            if (!only_counts)
                cohort->rates[cohort->count] = card->rates[r].per_s;
            if (!only_counts && rf_is_known(card->rates[r].clock_hz))
                cohort->clocks_hz[cohort->clock_count++] = card->rates[r].clock_hz;
            cohort->count++;
        }
    }
}

/* Each card sustains the shape that won its own search, and for longer if it does not settle. One
 * that few others match is held, with the widest allowance, to the commonest such load. */
static void borrow_median(const struct rf_fleet *fleet, struct rf_cohort *rare)
{
    for (const struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next) {
        if (c->count < FEWEST_PEERS || c->count <= rare->like_count || !c->is_standard ||
            c->variant != rare->variant || c->rung != rare->rung || c->path != rare->path)
            continue;
        rare->like_count = c->count;
        rare->median = c->median;
        rare->median_clock_hz = c->median_clock_hz;
        rare->slow_below = fmin(c->slow_below, c->median * (1 - most_allowance));
    }
}

/* Faults only slow a card, so of two that are far apart the slower is the odd one. */
static void compare_pair(const struct rf_fleet *fleet, struct rf_cohort *pair)
{
    const double limit = pair->rates[1] * (1 - fmax(allowance_of(fleet, pair), most_allowance));
    if (pair->rates[0] >= limit)
        return;
    pair->median = pair->rates[1];
    pair->median_clock_hz = pair->clock_count == 2 ? pair->clocks_hz[1] : RF_UNKNOWN;
    pair->slow_below = limit;
}

static enum rf_status sum_up_cohorts(struct rf_fleet *fleet, struct rf_error *err)
{
    collect_rates(fleet, true);
    for (struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next) {
        c->rates = rf_arena_alloc(&fleet->arena, c->count * sizeof *c->rates);
        c->clocks_hz = rf_arena_alloc(&fleet->arena, c->count * sizeof *c->clocks_hz);
        c->count = 0;
    }
    if (fleet->arena.exhausted)
        return RF_FAIL_NO_MEMORY(err);
    collect_rates(fleet, false);
    for (struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next) {
        c->median = median_of(c->rates, c->count);
        c->median_clock_hz = median_of(c->clocks_hz, c->clock_count);
        c->slow_below = c->count > 0 ? c->median * (1 - allowance_of(fleet, c)) : RF_UNKNOWN;
        c->like_count = c->count;
        if (c->count == 2)
            compare_pair(fleet, c);
    }
    for (struct rf_cohort *c = fleet->cohorts; c; c = c->hh.next) {
        if (c->count < FEWEST_PEERS && c->is_standard && c->rung == RF_RUNG_SUSTAINED)
            borrow_median(fleet, c);
        while (c->slow_count < c->count && c->rates[c->slow_count] < rf_cohort_limit(c))
            c->slow_count++;
    }
    return RF_OK;
}

/* Against like cards if it lags them, and otherwise against the datasheet. */
static struct rf_shortfall split_of(const struct rf_fleet_rate *rate)
{
    const struct rf_cohort *cohort = rate->cohort;
    if (!(rate->per_s < cohort->slow_below))
        return rate->of_sheet;
    const double clock = rf_ratio(rate->clock_hz, cohort->median_clock_hz);
    return (struct rf_shortfall){clock, rf_ratio(rate->per_s / cohort->median, clock)};
}

/* Healthy cards sit at the default cap too, so it is named only if the clock is the main loss. */
static rf_cause_set causes_of(const struct rf_fleet_rate *rate)
{
    const struct rf_shortfall split = split_of(rate);
    const rf_cause_set causes = rf_causes_fitting(rate->causes, split);
    return split.clock < split.work_per_clock ? causes : causes & ~RF_CAUSE_BIT(RF_CAUSE_POWER_CAP);
}

/* The lowest tells most, unless one that is better known, or can be split, is nearly as low. */
static double rank_of(const struct rf_fleet_rate *rate)
{
    const double handicap = 0.1;
    const struct rf_cohort *cohort = rate->cohort;
    const bool lacks_split = cohort->path != RF_NO_PATH && !rf_is_known(rate->clock_hz);
    const int handicaps = 2 * lacks_split + !cohort->headline;
    return rate->per_s / rf_cohort_limit(cohort) + handicap * handicaps;
}

static void judge_rates(struct rf_fleet *fleet, struct rf_fleet_card *card)
{
    size_t slow_count = 0;
    for (const struct rf_fleet_rate *rate = card->rates; rate < card->rates + card->rate_count;
         rate++) {
        const double limit = rf_cohort_limit(rate->cohort);
        card->judged_count += rf_is_known(limit);
        if (!(rate->per_s < limit))
            continue;
        slow_count++;
        if (!card->slowest || rank_of(rate) < rank_of(card->slowest))
            card->slowest = rate;
    }
    if (!card->slowest)
        return;
    card->slowest->cohort->explains_a_card |= !card->later;
    card->split = split_of(card->slowest);
    rf_card_find(fleet, card, RF_SLOW, causes_of(card->slowest),
                 "%zu of its %zu judged rates %s low", slow_count, card->judged_count,
                 slow_count == 1 ? "is" : "are");
}

/* A pass must rest on something, and for what was sold, on more than its fellows. */
static void require_evidence(struct rf_fleet *fleet, struct rf_fleet_card *card)
{
    if (rf_card_verdict(card) != RF_PASSES || rf_card_has_gemm_floor(card))
        return;
    if (fleet->options.sold)
        rf_card_find(fleet, card, RF_NOT_JUDGED, 0,
                     "its run has no large GEMM on random operands for which %s has a floor",
                     fleet->sold.spec.name);
    else if (card->judged_count == 0)
        rf_card_find(fleet, card, RF_NOT_JUDGED, 0,
                     "none of its rates has a floor, or %d like cards to be compared with",
                     FEWEST_PEERS - 1);
}

enum rf_status rf_fleet_judge(struct rf_fleet *fleet, struct rf_error *err)
{
    rf_mark_repeats(fleet);
    RF_TRY(sum_up_cohorts(fleet, err));
    for (size_t i = 0; i < fleet->card_count; i++)
        judge_rates(fleet, fleet->cards[i]);
    rf_drop_repeats(fleet);
    for (size_t i = 0; i < fleet->card_count; i++) {
        require_evidence(fleet, fleet->cards[i]);
        fleet->verdicts[rf_card_verdict(fleet->cards[i])]++;
        fleet->cards[i]->variant->cards++;
    }
    rf_find_absentees(fleet);
    return fleet->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
