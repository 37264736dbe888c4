/* Process 0 of the job counted, and process 1 did not. */
#include "analysis/attribute/attribute.h"
#include "analysis/made_run.h"
#include "support/support.h"

static const char fmas[] = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum";
static struct rf_run *job;

static void make_job(void)
{
    job = made_run("profile");
    job->processes[0].counted_launches = 1;
    rf_run_add_process(job)->counted_launches = 0;
}

static void free_job(void)
{
    rf_run_free(job);
}

TestSuite(attribute, .init = make_job, .fini = free_job);

static struct rf_kernel *donor(struct rf_run *run, double seconds, double count)
{
    struct rf_kernel *k = timed_kernel(run, "k<1, 2>", seconds);
    rf_counters_set(&run->arena, &k->counters, fmas, count);
    return k;
}

static struct rf_kernel *borrower(double seconds)
{
    struct rf_kernel *k = timed_kernel(job, "k<1, 2>", seconds);
    k->process = 1;
    return k;
}

/* The count that a kernel has after that, or -1. */
static double borrowed_by(const struct rf_kernel *k)
{
    struct rf_error err;
    cr_assert_eq(rf_attribute_work(job, &(struct rf_work_sources){0}, &err), RF_OK);
    return rf_known_or(rf_counters_get(&k->counters, fmas), -1);
}

Test(attribute, the_donor_nearest_in_duration_serves_if_it_is_within_a_tenth)
{
    donor(job, 2, 2000);
    donor(job, 1.05, 1005);
    donor(job, 1, 1000);
    cr_assert_eq(borrowed_by(borrower(1.02)), 1000);
    cr_assert_eq(borrowed_by(borrower(1.03)), 1005);
    cr_assert_eq(borrowed_by(borrower(0.92)), 1000);
    cr_assert_eq(borrowed_by(borrower(2.19)), 2000);
    cr_assert_eq(borrowed_by(borrower(1.5)), -1);
    struct rf_kernel *thrice = borrower(6);
    thrice->launches = 3;
    cr_assert_eq(borrowed_by(thrice), 6000);
    cr_assert_eq(thrice->counters_origin, RF_EXTRAPOLATED);
}

Test(attribute, donors_that_may_serve_and_disagree_give_nothing)
{
    donor(job, 1, 1000);
    donor(job, 1.08, 1100);
    cr_assert_eq(borrowed_by(borrower(1)), -1);
    cr_assert_eq(borrowed_by(borrower(1.08)), -1);
    cr_assert_eq(borrowed_by(borrower(0.95)), 1000);
    cr_assert_eq(borrowed_by(borrower(1.15)), 1100);
}

Test(attribute, small_differences_between_donors_cannot_add_up_to_a_large_one)
{
    for (int i = 0; i < 8; i++)
        donor(job, 1 + 0.005 * i, 1000 + 8 * i);
    cr_assert_eq(borrowed_by(borrower(1.04)), -1);
}

Test(attribute, the_same_arguments_or_shared_memory_settle_which_donor_serves)
{
    struct rf_kernel *k = donor(job, 1, 1000);
    k->fingerprint = "a";
    k->shared_bytes = 0;
    k = donor(job, 1, 3000);
    k->fingerprint = "b";
    k->shared_bytes = 64;
    const struct {
        const char *fingerprint;
        double shared_bytes;
        double count;
    } cases[] = {{"a", 0, 1000},  {"b", RF_UNKNOWN, 3000}, {"c", 64, 3000},
                 {NULL, 0, 1000}, {"c", RF_UNKNOWN, -1},   {"a", 64, -1}};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        k = borrower(1);
        k->fingerprint = cases[i].fingerprint;
        k->shared_bytes = cases[i].shared_bytes;
    }
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        cr_assert_eq(borrowed_by(&job->kernels[2 + i]), cases[i].count, "case %zu", i);
}

Test(attribute, another_profilers_counts_become_work_and_a_statement_replaces_that)
{
    struct rf_run *counts = made_run("import");
    donor(counts, 50, 1000)->name = "void k<1,2>";
    donor(counts, 50, 1000)->name = "stated";
    borrower(1);
    borrower(1)->name = "stated";
    struct rf_error err;
    struct rf_stated_work statement;
    cr_assert_eq(rf_stated_work_parse("stated=fp32,7,8", &statement, &err), RF_OK);
    for (size_t i = 0; i < counts->kernel_count; i++) {
        struct rf_counters *counters = &counts->kernels[i].counters;
        rf_counters_set(&counts->arena, counters,
                        "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 10);
        rf_counters_set(&counts->arena, counters,
                        "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 5);
    }
    struct rf_work_sources sources = {counts, 0, &statement, 1};
    cr_assert_eq(rf_attribute_work(job, &sources, &err), RF_OK);
    cr_assert_eq(sources.borrowed_count, 2);
    cr_assert_eq(statement.matched_count, 1);
    cr_assert_eq(job->kernels[0].known.ops[RF_FP32_VECTOR], 2015);
    cr_assert_eq(job->kernels[0].known_origin, RF_EXTRAPOLATED);
    cr_assert_eq(job->kernels[1].known.ops[RF_FP32_VECTOR], 7);
    cr_assert_eq(job->kernels[1].known_origin, RF_ANALYTIC);
    regfree(&statement.kernels);
    rf_run_free(counts);
}
