/* The card does 1e12 FP32 and 1e13 BF16 operations a second, and moves 1e11 bytes. On paper it does
 * twice the operations. */
#include "analysis/kernel_findings.h"
#include "analysis/made_run.h"
#include "analysis/savings.h"
#include "support/support.h"

SUITE(kernel_findings);

static struct found {
    struct rf_kernel_finding finding;
    struct rf_group group;
    struct rf_advice advice;
    char notes[1024];
} found[32];
static size_t found_count;

static void keep(const struct rf_kernel_finding *finding, void *context)
{
    (void)context;
    cr_assert_lt(found_count, RF_COUNT(found));
    struct found *kept = &found[found_count++];
    *kept = (struct found){*finding, *finding->group, .notes = ""};
    if (finding->advice)
        kept->advice = *finding->advice;
    for (size_t i = 0; i < finding->notes.count; i++)
        rf_append(kept->notes, sizeof kept->notes, "; ", finding->notes.texts[i]);
}

static void find(const struct rf_run *run, rf_path_set paths, bool per_launch)
{
    struct rf_roofs roofs = {.spec = rf_spec_unknown()};
    for (int path = 0; path < RF_PATH_COUNT; path++)
        roofs.ops[path].per_s = RF_UNKNOWN;
    roofs.ops[RF_FP32_VECTOR] = (struct rf_roof){1e12, RF_FROM_PEAK};
    roofs.ops[RF_BF16_TENSOR] = (struct rf_roof){1e13, RF_FROM_GEMM};
    roofs.bytes[RF_DRAM] = (struct rf_roof){1e11, RF_FROM_DATASHEET};
    roofs.spec.peak_ops_per_s[RF_FP32_VECTOR] = 2e12;
    roofs.spec.peak_ops_per_s[RF_BF16_TENSOR] = 2e13;
    struct rf_error err;
    struct rf_groups groups;
    cr_assert_eq(rf_plans_load(&err), RF_OK);
    cr_assert_eq(rf_groups_build(run, !per_launch, &groups, &err), RF_OK);
    rf_groups_judge(&groups, 0, &roofs);
    found_count = 0;
    const struct rf_kernel_query query = {&groups, &roofs, 0, paths, per_launch, keep, NULL};
    cr_assert_eq(rf_find_kernels(&query, &err), RF_OK);
    rf_groups_free(&groups);
}

Test(kernel_findings, like_launches_add_up_and_are_held_to_the_slowest_roof)
{
    struct rf_run *run = made_run("import");
    stated_kernel(run, "k", 1, RF_BF16_TENSOR, 5e12, 1e10);
    stated_kernel(run, "copy", 1, RF_FP32_VECTOR, 0, 9e10);
    stated_kernel(run, "k", 3, RF_BF16_TENSOR, 15e12, 3e10);
    find(run, RF_ALL_PATHS, false);
    cr_assert_eq(found_count, 2);
    const struct rf_kernel_finding *f = &found[0].finding;
    cr_assert_eq(found[0].group.launches, 2);
    cr_assert_eq(found[0].group.verdict.bound, RF_BOUND_COMPUTE);
    cr_assert_eq(found[0].group.verdict.roof_source, RF_FROM_GEMM);
    assert_near(found[0].group.verdict.headroom_s, 2, 1e-12);
    assert_near(f->ops_per_s, 5e12, 1e-12);
    assert_near(f->intensities[RF_DRAM], 500, 1e-12);
    assert_near(f->ridge, 100, 1e-12);
    assert_near(f->pct_of_roof, 50, 1e-12);
    assert_near(f->pct_of_peak, 25, 1e-12);
    assert_near(f->pct_of_time, 80, 1e-12);
    cr_assert_eq(f->origin, RF_ANALYTIC);
    cr_assert_eq(found[0].advice.kind, RF_ADVICE_TUNE);

    cr_assert_eq(found[1].finding.path, RF_NO_PATH);
    cr_assert_eq(found[1].group.verdict.bound, RF_BOUND_DRAM);
    cr_assert_eq(found[1].group.verdict.roof_source, RF_FROM_DATASHEET);
    assert_near(found[1].finding.pct_of_roof, 90, 1e-12);
    cr_assert_eq(found[1].advice.kind, RF_ADVICE_REMARK);
    rf_run_free(run);
}

Test(kernel_findings, what_was_not_counted_is_unknown_and_never_zero)
{
    struct rf_run *run = made_run("import");
    timed_kernel(run, "k", 1);
    find(run, RF_ALL_PATHS, false);
    const struct rf_kernel_finding *f = &found[0].finding;
    const double figures[] = {f->ops,
                              f->ops_at_most,
                              f->known_ops,
                              f->counted_ops,
                              f->ops_per_s,
                              f->dram_bytes,
                              f->bytes_per_s,
                              f->intensities[RF_DRAM],
                              f->intensities[RF_L2],
                              f->intensities[RF_L1],
                              f->pct_of_peak,
                              f->pct_of_roof,
                              f->ridge,
                              f->mix_roof_ops_per_s};
    for (size_t i = 0; i < RF_COUNT(figures); i++)
        cr_assert_not(rf_is_known(figures[i]), "figure %zu is %g", i, figures[i]);
    cr_assert_eq(found[0].group.verdict.bound, RF_BOUND_UNKNOWN);
    cr_assert_eq(found[0].advice.kind, RF_NO_ADVICE);
    cr_assert_str_eq(found[0].notes, "no verdict: neither operations nor DRAM bytes were counted");
    rf_run_free(run);
}

Test(kernel_findings, a_second_path_is_minor_unless_it_has_5_percent_of_the_work_or_10_of_the_time)
{
    struct rf_run *run = made_run("import");
    stated_kernel(run, "little", 1, RF_BF16_TENSOR, 5e12, 1e9)->known.ops[RF_FP32_VECTOR] = 0.09e12;
    stated_kernel(run, "slow", 1, RF_BF16_TENSOR, 5e12, 1e9)->known.ops[RF_FP32_VECTOR] = 0.11e12;
    stated_kernel(run, "many", 9, RF_BF16_TENSOR, 5e12, 1e9)->known.ops[RF_FP32_VECTOR] = 0.26e12;
    find(run, RF_ALL_PATHS, true);
    cr_assert_eq(found_count, 6);
    for (size_t i = 0; i < found_count; i++) {
        cr_assert_eq(found[i].finding.path, i % 2 ? RF_FP32_VECTOR : RF_BF16_TENSOR);
        cr_assert_eq(found[i].finding.is_minor, i == 1);
        cr_assert_eq(found[i].finding.charting, i == 1 ? RF_NOT_CHARTED : RF_CHARTED);
        cr_assert_eq(found[i].advice.kind == RF_NO_ADVICE, i % 2 == 1);
    }
    find(run, RF_PATH_BIT(RF_FP32_VECTOR), true);
    cr_assert_eq(found_count, 3);
    cr_assert_not(found[0].finding.is_minor);
    rf_run_free(run);
}

Test(kernel_findings, a_profiles_tail_is_past_20_kernels_and_under_2_percent_of_the_time)
{
    struct rf_run *run = made_run("profile");
    timed_kernel(run, "brief", 0.4);
    timed_kernel(run, "long", 0.5);
    for (int i = 0; i < 21; i++)
        stated_kernel(run, text_of("k%d", i), 1, RF_FP32_VECTOR, 1e10 * (60 - i), 1);
    find(run, RF_ALL_PATHS, false);
    cr_assert_eq(found_count, 23);
    cr_assert_str_eq(found[0].finding.kernel->name, "k20");
    cr_assert_str_eq(found[21].finding.kernel->name, "long"); /* 0.5 of 21.9 s */
    for (size_t i = 0; i < found_count; i++)
        cr_assert_eq(found[i].finding.is_in_tail, i == 22);
    rf_run_free(run);
}

Test(kernel_findings, fusing_is_advised_with_the_kernel_launched_before_whatever_its_rank)
{
    struct rf_run *run = made_run("profile");
    stated_kernel(run, "first", 100e-6, RF_FP32_VECTOR, 0, 9e6);
    stated_kernel(run, "second", 200e-6, RF_FP32_VECTOR, 0, 18e6);
    find(run, RF_ALL_PATHS, false);
    cr_assert_str_eq(found[0].finding.kernel->name, "second");
    cr_assert_eq(found[0].advice.kind, RF_ADVICE_FUSE);
    assert_near(found[0].advice.saving_s, 100e-6, 1e-12);
    cr_assert_eq(found[1].advice.kind, RF_ADVICE_REMARK);
    rf_run_free(run);
}

Test(kernel_findings, savings_are_ranked_across_runs_that_are_gone)
{
    const double savings_s[] = {1, 3, RF_UNKNOWN, 3, 0};
    struct rf_arena arena = {0};
    struct rf_savings savings = {0};
    for (size_t i = 0; i < RF_COUNT(savings_s); i++) {
        struct rf_run *run = made_run("import");
        const struct rf_advice advice = {RF_ADVICE_TUNE, savings_s[i], "Tune it."};
        rf_savings_add(&arena, &savings, &advice, timed_kernel(run, text_of("k%zu", i), 4), NULL,
                       12);
        rf_run_free(run);
    }
    rf_savings_rank(&savings);
    cr_assert_eq(savings.count, 3);
    cr_assert_str_eq(savings.items[0].kernel, "k1");
    cr_assert_str_eq(savings.items[1].kernel, "k3");
    cr_assert_str_eq(savings.items[2].kernel, "k0");
    assert_near(savings.items[0].pct_of_time, 25, 1e-12);
    rf_arena_free(&arena);
}
