/* A count within an autotuner's measurement would change its choice, which it may cache. */
#include "profile/profiled.h"

SUITE(profile_autotuners);

Test(profile_autotuners, no_measurement_is_counted_and_the_winner_is_counted_afterwards)
{
    const char *const tuners[] = {"triton", "cudnn", "xla", "nvbench"};
    for (size_t i = 0; i < RF_COUNT(tuners); i++) {
        const struct ran ran = profile("", "", text_of("tune %s", tuners[i]));
        cr_assert_str_eq(ran.out, "0 spoilt\nfinished\n", "%s: %s%s", tuners[i], ran.out, ran.err);
        const json_t *winner = kernel_of(report_of("run.json"), "winner");
        assert_near(number_in(winner, "ops"), number_in(winner, "launches") * SGEMM_OPS / 2, 1e-9);
    }
}

Test(profile_autotuners, a_kernel_that_runs_only_while_it_is_timed_is_counted_when_asked)
{
    cr_assert(has_note(kernel_of(profiled("", "", "tune cudnn"), "first_loser"), "--count-timed"));
    const struct ran ran = profile("", "--count-timed", "tune cudnn");
    cr_assert_str_eq(ran.out, "6 spoilt\nfinished\n"); /* a survey and a SASS set for each */
    assert_work(report_of("run.json"), "first_loser", 6, 3 * SGEMM_OPS);
}

/* The doubles abort on a count of such a kernel, or behind it. */
Test(profile_autotuners, a_kernel_that_waits_for_the_host_is_no_communication_and_is_not_waited_for)
{
    const char *const tuners[] = {"tune xla", "tune nvbench"};
    for (size_t i = 0; i < RF_COUNT(tuners); i++) {
        const struct ran ran = profile("", "--count-timed", tuners[i]);
        cr_assert_str_eq(ran.out, "0 spoilt\nfinished\n", "%s", ran.err);
        const json_t *report = report_of("run.json");
        cr_assert(has_note(kernel_of(report, "first_loser"), "a wait for the host"));
        cr_assert(!(total_of(report, "communication_s") > 0));
    }
}

Test(profile_autotuners, events_that_are_never_read_do_not_stop_the_counting)
{
    assert_work(profiled("", "", "ordering-events"), "gemm", 30, 30 * GEMM_OPS);
}
