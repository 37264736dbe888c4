#include "analysis/changes.h"
#include "analysis/made_run.h"
#include "support/support.h"

static struct rf_run *before;
static struct rf_run *after;
static struct rf_changes changes;

static void make_runs(void)
{
    before = made_run("import");
    after = made_run("import");
}

static void free_runs(void)
{
    rf_arena_free(&changes.arena);
    rf_run_free(before);
    rf_run_free(after);
}

TestSuite(changes, .init = make_runs, .fini = free_runs);

static void compare(void)
{
    struct rf_error err;
    cr_assert_eq(rf_plans_load(&err), RF_OK);
    const struct rf_change_query query = {.of.runs = {before, after}, .paths = RF_ALL_PATHS};
    cr_assert_eq(rf_changes_find(&query, &changes, &err), RF_OK);
}

Test(changes, kernels_that_moved_lead_by_the_time_that_they_gained_or_lost)
{
    stated_kernel(before, "steady", 100, RF_FP32_VECTOR, 1e12, 1e9);
    stated_kernel(after, "steady", 101, RF_FP32_VECTOR, 1e12, 1e9);
    stated_kernel(before, "slower", 4, RF_FP32_VECTOR, 2e12, 1e9);
    stated_kernel(after, "slower", 5, RF_FP32_VECTOR, 2e12, 1e9);
    timed_kernel(before, "faster", 8);
    timed_kernel(after, "faster", 4);
    timed_kernel(before, "map<A>", 3);
    timed_kernel(after, "map<B>", 2);
    compare();
    const enum rf_change order[] = {RF_CHANGE_FASTER, RF_CHANGE_REMOVED, RF_CHANGE_ADDED,
                                    RF_CHANGE_SLOWER, RF_CHANGE_SAME};
    cr_assert_eq(changes.kernel_count, RF_COUNT(order));
    for (size_t i = 0; i < RF_COUNT(order); i++) {
        cr_assert_eq(changes.kernels[i].status, order[i]);
        cr_assert_eq(changes.kernel_tally[order[i]], 1);
    }
    cr_assert_not(rf_is_known(changes.kernels[1].after.launches));
    cr_assert_not(rf_is_known(changes.kernels[2].before.seconds));
    assert_near(changes.kernels[3].before.ops_per_s, 0.5e12, 1e-12);
    assert_near(changes.kernels[3].after.ops_per_s, 0.4e12, 1e-12);
    cr_assert_not(rf_is_known(changes.kernels[4].before.ops_per_s));
    cr_assert_eq(changes.compared, 3);
    cr_assert_str_eq(changes.worst, "slower");
    assert_near(changes.worst_pct, 25, 1e-12);
}

/* Each side's mean has a variance of 2 / (1 x 2), so the noise is 2 x sqrt(2) of 10. */
Test(changes, noise_is_twice_the_standard_error_of_the_difference)
{
    timed_kernel(before, "k", 9);
    timed_kernel(before, "k", 11);
    timed_kernel(after, "k", 11);
    timed_kernel(after, "k", 13);
    compare();
    assert_near(changes.kernels[0].change_pct, 20, 1e-12);
    assert_near(changes.kernels[0].noise_pct, 28.284271, 1e-6);
    cr_assert_eq(changes.kernels[0].status, RF_CHANGE_SAME);
    cr_assert_eq(changes.worst_pct, 0);
}

Test(changes, two_profilers_spellings_of_a_name_are_one_kernel)
{
    timed_kernel(before, "void k<1, 2>(float *)", 2);
    timed_kernel(after, "k<1,2>(float*)", 1);
    compare();
    cr_assert_eq(changes.kernel_count, 1);
    cr_assert_eq(changes.kernels[0].status, RF_CHANGE_FASTER);
    cr_assert_eq(changes.kernels[0].notes.count, 0);
}

static struct rf_measurement *measure(struct rf_run *run, const char *name, const char *shape,
                                      double rate)
{
    struct rf_measurement *m = rf_run_add_measurement(run);
    m->device = 0;
    m->name = name;
    m->shape = shape;
    m->outcome = RF_MEASURED;
    m->rate.value = rate;
    return m;
}

Test(changes, the_winners_of_two_searches_are_paired_and_a_failed_probe_is_the_worst_loss)
{
    measure(before, "gemm", "a", 100);
    measure(before, "gemm", "c", 50);
    measure(before, "read", NULL, 10);
    measure(after, "gemm", "b", 90);
    measure(after, "read", NULL, RF_UNKNOWN)->outcome = RF_FAILED;
    compare();
    cr_assert_eq(changes.roof_count, 3);
    cr_assert_eq(changes.roofs[0].status, RF_CHANGE_SLOWER);
    assert_near(changes.roofs[0].change_pct, -10, 1e-12);
    cr_assert_eq(changes.roofs[1].status, RF_CHANGE_FAILED);
    cr_assert_eq(changes.roofs[2].status, RF_CHANGE_REMOVED);
    cr_assert_str_eq(changes.roofs[2].probe->shape, "c");
    cr_assert_str_eq(changes.worst, "read");
    cr_assert(isinf(changes.worst_pct));
}
