/* When a count that gives no answer is given up. Time is passed in, and no process is there. */
#include "profile/profile.h"
#include "support/support.h"

SUITE(profile_hang);

/* A launch is being counted, after one that took `earlier_s`, if that is known. */
static bool is_given_up(double earlier_s, double timeout_s, double waited_s)
{
    struct rf_recording *r = rf_recording_new(".", "none");
    struct rf_sample survey = {.seconds = earlier_s};
    r->names[0].text = "kernel";
    struct rf_recorded_group groups[2] = {[1].surveys = rf_is_known(earlier_s) ? &survey : NULL};
    r->groups = groups;
    r->counting.of = (struct rf_count_begun_entry){.group = 1, .kernels = 1};
    r->is_counting = true;
    cr_assert(freopen("said", "w", stderr));
    rf_watch_for_hang(r, timeout_s, waited_s);
    assert_contains(r->losses, "counting kernel gave no answer");
    const bool waits_on = strstr(r->losses, "waits on") || strstr(r->losses, "rafter kills");
    rf_recording_free(r);
    return !waits_on;
}

Test(profile_hang, unasked_only_a_kernel_that_is_known_to_be_short_is_given_up)
{
    cr_assert(!is_given_up(RF_UNKNOWN, RF_DEFAULT_TIMEOUT_S, 86400));
    cr_assert(!is_given_up(1e-3, RF_DEFAULT_TIMEOUT_S, 599));
    cr_assert(is_given_up(1e-3, RF_DEFAULT_TIMEOUT_S, 601));
    cr_assert(!is_given_up(900, RF_DEFAULT_TIMEOUT_S, 86400));
    cr_assert(is_given_up(RF_UNKNOWN, 100, 101));
}

Test(profile_hang, ctrl_c_gives_up_a_count_only_once_it_is_overdue)
{
    struct rf_recording *r = rf_recording_new(".", "none");
    struct rf_recorded_group groups[2] = {0};
    r->names[0].text = "kernel";
    r->groups = groups;
    r->counting.of = (struct rf_count_begun_entry){.group = 1, .kernels = 1};
    r->is_counting = true;
    cr_assert(freopen("said", "w", stderr));
    rf_watch_for_hang(r, RF_DEFAULT_TIMEOUT_S, 59);
    rf_give_up_overdue_count(r);
    cr_assert_str_empty(r->losses);
    rf_watch_for_hang(r, RF_DEFAULT_TIMEOUT_S, 11);
    rf_give_up_overdue_count(r);
    assert_contains(r->losses, "no answer in 70 s");
    rf_recording_free(r);
}
