/* What judging a fleet leaves in its structs. */
#include "fleet/fleet.h"
#include "support/cards.h"

SUITE(fleet_findings);

static struct rf_fleet *fleet;
static struct rf_error err;

static void begin(const char *sold, double cards, const char *hosts_path)
{
    const struct rf_fleet_options options = {
        .sold = sold, .allowance = RF_UNKNOWN, .cards = cards, .hosts_path = hosts_path};
    cr_assert_eq(rf_fleet_new(&options, &fleet, &err), RF_OK, "%s", err.message);
}

/* With every rate multiplied by `rate`, at `clock` times the usual clock. */
static void add(struct rf_run *run, double rate, double clock)
{
    run->measurements[DRAM_READ].subtype = RF_DRAM_READ;
    scale_rates(run, rate, clock);
    cr_assert_eq(rf_fleet_add(fleet, run, NULL, &err), RF_OK);
    rf_run_free(run);
}

static void judge(enum rf_fleet_verdict wanted)
{
    cr_assert_eq(rf_fleet_judge(fleet, &err), RF_OK);
    cr_assert_eq(fleet->verdict, wanted, "%s", fleet->summary);
}

Test(fleet_findings, a_card_that_lags_is_split_against_the_upper_middle_one)
{
    begin(NULL, RF_UNKNOWN, NULL);
    add(make_card(0), 1.02, 1);
    add(make_card(1), 1, 1);
    add(make_card(2), 0.98, 1);
    struct rf_run *slow = make_card(3);
    scale_rate(slow, SUSTAINED_BF16, 0.855, 0.9);
    add(slow, 1, 1);
    judge(RF_FAILS);

    /* Of 564.3, 646.8, 660 and 673.2 TFLOP/s. */
    const struct rf_fleet_card *card = fleet->cards[3];
    assert_near(card->slowest.cohort->median, 660e12, 1e-12);
    assert_near(card->slowest.cohort->limit, 594e12, 1e-12);
    assert_near(card->slowest.pct_of_median, 85.5, 1e-12);
    assert_near(card->slowest.clock_pct, 90, 1e-12);
    assert_near(card->slowest.work_per_clock_pct, 95, 1e-12);
    cr_assert_eq(card->slowest.like_cards, 4);
    cr_assert(!rf_is_known(card->slowest.floor_per_s));
    cr_assert_str_eq(card->lowest_probe, "sustained.gemm.bf16");
    cr_assert_eq(card->headline_per_s[RF_READING_DRAM], 3000e9);
    cr_assert(!rf_is_known(card->headline_per_s[RF_BURST_FP8]));
    cr_assert_null(fleet->cards[2]->slowest.cohort);
    cr_assert_eq(fleet->problems[RF_SLOW].by_cause[RF_CAUSE_POWER_CAP], 1);
    cr_assert_eq(fleet->problems[RF_WRONG_ANSWER].cards, 0);
    cr_assert_eq(fleet->unheated_count, 3);
    cr_assert_str_eq(fleet->summary, "1 of 4 cards falls short");
    rf_fleet_free(fleet);
}

Test(fleet_findings, a_card_alone_is_held_to_its_floor_and_to_what_was_sold)
{
    begin("h100-sxm", RF_UNKNOWN, NULL);
    struct rf_run *run = make_card(0);
    run->devices[0].sms = 131;
    scale_rate(run, DRAM_READ, 0.5, 1);
    add(run, 1, 1);
    judge(RF_FAILS);
    const struct rf_fleet_card *card = fleet->cards[0];
    cr_assert_eq(rf_card_problem(card), RF_MISMATCH);
    cr_assert_eq(rf_card_check(card, RF_SMS).verdict, RF_FAILS);
    cr_assert_eq(rf_card_check(card, RF_MEMORY).verdict, RF_PASSES);
    cr_assert_eq(card->slowest.per_s, 1500e9);
    cr_assert_gt(card->slowest.floor_per_s, 1500e9);
    cr_assert(!rf_is_known(card->slowest.pct_of_median) && !card->slowest.split_against);
    for (size_t i = 0; i < card->rate_count; i++)
        cr_assert_eq(card->rates[i].by_floor == RF_FAILS, card->rates[i].cohort->level == RF_DRAM);
    rf_fleet_free(fleet);
}

Test(fleet_findings, hosts_are_counted_and_matched_by_their_short_names)
{
    write_file("hosts", "node0.site\nnode1\nnode1\nnode2.elsewhere\nnode3\n");
    begin(NULL, 24, "hosts");
    for (int number = 0; number < 23; number++) {
        struct rf_run *run = make_card(number);
        if (number >= 8)
            rf_append(run->devices[0].host, sizeof run->devices[0].host, ".", "site");
        add(run, 1, 1);
    }
    judge(RF_INCONCLUSIVE);
    cr_assert_eq(fleet->host_count, 3);
    cr_assert_eq(fleet->hosts[2].card_count, 7);
    cr_assert_eq(fleet->usual_cards_per_host, 8);
    cr_assert_eq(fleet->missing_count, 3);
    cr_assert_str_eq(fleet->missing[0].subject, "node2.elsewhere");
    cr_assert_str_eq(fleet->missing[1].subject, "node3");
    cr_assert_str_eq(fleet->summary, "23 of 23 cards pass; 2 hosts are missing; 1 card is missing");
    rf_fleet_free(fleet);
}
