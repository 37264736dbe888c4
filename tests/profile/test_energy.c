/* The card's energy in a profile. The doubles' card draws 630 W. */
#include "profile/profiled.h"
#include "run/merge.h"

SUITE(profile_energy);

static json_t *card_after(const char *settings, const char *options, const char *scenario)
{
    profiled(settings, options, scenario);
    return first_row(parse_json(read_file("run.json")), "devices");
}

Test(profile_energy, covers_the_window_and_not_the_delay)
{
    const double before_unix_s = rf_unix_s();
    const json_t *card = card_after("", "--delay 1 --duration 4", "server run.json");
    assert_near(number_in(card, "energy_j") / number_in(card, "energy_s"), 630, 0.1);
    cr_assert_geq(number_in(card, "energy_from_unix_s"), before_unix_s + 1);
    cr_assert_eq(shell("%s/tests/support/validate-run run.json", SOURCE_DIR).status, 0);
}

Test(profile_energy, is_left_out_for_a_short_window_or_a_counter_that_stands_still)
{
    cr_assert(!json_object_get(card_after("", "--duration 1", "server run.json"), "energy_j"));
    shell("rm run.json");
    cr_assert(!json_object_get(
        card_after("DOUBLE_ENERGY_STEP_S=1e12", "--duration 3", "server run.json"), "energy_j"));
}

struct window {
    double from_j, joules, from_unix_s, seconds;
};

static struct rf_device merged(struct window a, struct window b)
{
    struct rf_run *job = rf_run_new();
    for (int i = 0; i < 2; i++) {
        const struct window w = i == 0 ? a : b;
        struct rf_error err;
        struct rf_run *rank = rf_run_new();
        struct rf_device *card = rf_run_add_device(rank);
        rf_format(card->uuid, sizeof card->uuid, "GPU-1");
        card->energy_from_j = w.from_j;
        card->energy_j = w.joules;
        card->energy_from_unix_s = w.from_unix_s;
        card->energy_s = w.seconds;
        cr_assert(rf_run_add_process(rank) && rf_run_add_slice(rank));
        cr_assert_eq(rf_run_append(job, rank, RF_EVERY_PROCESS, &err), RF_OK);
        rf_run_free(rank);
    }
    cr_assert_eq(job->device_count, 1);
    const struct rf_device card = job->devices[0];
    rf_run_free(job);
    return card;
}

Test(profile_energy, processes_that_share_a_card_share_its_joules)
{
    const struct window first = {5000, 1000, 100, 10};
    const struct {
        struct window other;
        double joules, seconds;
    } cases[] = {
        {first, 1000, 10},
        {{5200, 300, 102, 3}, 1000, 10},
        {{5500, 1000, 105, 10}, 1500, 15},
        {{6100, 400, 112, 4}, 1500, 16},
        {{RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN}, 1000, 10},
        {{10, 300, 200, 3}, 1000, 10}, /* the driver was reloaded */
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const struct rf_device orders[] = {merged(first, cases[i].other),
                                           merged(cases[i].other, first)};
        for (size_t j = 0; j < RF_COUNT(orders); j++)
            cr_assert(orders[j].energy_j == cases[i].joules &&
                          orders[j].energy_s == cases[i].seconds,
                      "case %zu: %g J in %g s", i, orders[j].energy_j, orders[j].energy_s);
    }
}
