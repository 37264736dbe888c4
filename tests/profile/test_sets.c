/* Counting without replay: each set of counters takes another launch. The doubles abort on kernel
 * replay, so every test here also shows that no kernel ran twice. */
#include "profile/profiled.h"

SUITE(profile_sets);

Test(profile_sets, a_kernel_gets_only_the_sets_that_its_survey_calls_for)
{
    const json_t *report = profiled("", "", "mixed 20");
    assert_work(report, "gemm", 20, 20 * GEMM_OPS);
    assert_work(report, "int8_gemm", 20, 40 * GEMM_OPS);
    assert_work(report, "sgemm", 20, 20 * SGEMM_OPS);
    cr_assert_str_eq(text_in(kernel_of(report, "int8_gemm"), "path"), "int8:tensor");
    cr_assert_eq(rows_of(report, NULL), 3);
    cr_assert_eq(counts_made(), 1 + 4 + 2);
    /* Bytes and time are not added again for each set. */
    assert_near(sum_of(report, NULL, "dram_bytes"), 60 * 1e8, 1e-9);
    assert_near(sum_of(report, NULL, "seconds"), 60 * 2e-3, 0.003);
    assert_near(total_of(report, "wall_s"), 60 * 2e-3, 0.003);
}

Test(profile_sets, further_sets_take_every_second_launch)
{
    const int counts_after_steps[] = {0, 3, 3, 5, 5, 6};
    for (int steps = 1; steps < (int)RF_COUNT(counts_after_steps); steps++) {
        profiled("", "", text_of("mixed %d", steps));
        cr_assert_eq(counts_made(), counts_after_steps[steps], "%d steps", steps);
    }
}

Test(profile_sets, a_survey_alone_gives_a_verdict_and_calls_no_uncovered_work_zero)
{
    const json_t *report = profiled("", "", "mixed 1");
    const char *const uncovered[] = {"int8_gemm", "sgemm"};
    for (size_t i = 0; i < RF_COUNT(uncovered); i++) {
        const json_t *row = kernel_of(report, uncovered[i]);
        cr_assert_str_eq(text_in(row, "bound"), "compute");
        cr_assert(!json_object_get(row, "ops"), "%s", uncovered[i]);
        cr_assert_eq(number_in(row, "dram_bytes"), 1e8);
    }
}

Test(profile_sets, a_full_card_is_counted_like_an_empty_one)
{
    assert_work(profiled("DOUBLE_FREE_MIB=64", "", "mixed 5"), "sgemm", 5, 5 * SGEMM_OPS);
}

Test(profile_sets, the_sass_set_can_be_left_out)
{
    const json_t *sgemm = kernel_of(profiled("", "--no-sass", "mixed 20"), "sgemm");
    cr_assert_eq(counts_made(), 1 + 4 + 1);
    cr_assert(!json_object_get(sgemm, "ops"));
    cr_assert_geq(number_in(sgemm, "ops_at_most"), 20 * SGEMM_OPS);
    cr_assert_str_eq(text_in(sgemm, "bound"), "compute");
}

Test(profile_sets, the_sass_set_is_left_out_where_its_slowdown_would_not_fit_the_budget)
{
    assert_work(profiled("", "--budget 20", "slow 300"), "sgemm", 5, 0);
    cr_assert_eq(counts_made(), 1);
    assert_work(profiled("", "--budget 60", "slow 300"), "sgemm", 5, 5 * 150 * SGEMM_OPS);
}

/* A SASS count has no duration, so nothing would tell which of the two sizes it was of. */
Test(profile_sets, vector_counts_are_not_joined_to_a_group_whose_work_varies)
{
    const json_t *report = profiled("", "", "ragged");
    cr_assert_eq(sum_of(report, "ragged", "launches"), 90);
    cr_assert_eq(sum_of(report, "ragged", "ops"), 0);
    cr_assert_gt(total_of(report, "counted_pct"), 95);
}

Test(profile_sets, a_set_that_needs_a_second_pass_is_retired_and_the_others_go_on)
{
    const char *const ways[] = {"DOUBLE_TWO_PASSES=op_imma", "DOUBLE_UNFINISHED=op_imma"};
    for (size_t i = 0; i < RF_COUNT(ways); i++) {
        const json_t *report = profiled(ways[i], "", "mixed 20");
        cr_assert_eq(sum_of(report, "int8_gemm", "launches"), 20);
        cr_assert(!json_object_get(kernel_of(report, "int8_gemm"), "ops"), "%s", ways[i]);
        assert_work(report, "sgemm", 20, 20 * SGEMM_OPS);
    }
}

Test(profile_sets, where_cupti_refuses_single_passes_the_job_is_timed_and_the_report_says_so)
{
    const char *const ways[] = {"DOUBLE_USER_REPLAY=refused", "DOUBLE_USER_REPLAY=unfinished"};
    for (size_t i = 0; i < 2 * RF_COUNT(ways); i++) {
        assert_exit((i % 2 ? profile_after_trial : profile)(ways[i / 2], "", "steps 20"), 0);
        const json_t *gemm = kernel_of(report_of("run.json"), "gemm");
        cr_assert(has_note(gemm, i / 2 ? "pass" : "without replaying"), "%zu", i);
        cr_assert(!json_object_get(gemm, "ops"));
        cr_assert_geq(number_in(gemm, "launches"), 19);
    }
}

Test(profile_sets, a_denial_or_a_crash_in_cupti_meets_only_the_trial)
{
    const char *const ways[][2] = {
        {"DOUBLE_DENIAL=ends-tracing DOUBLE_FAIL=cuptiProfilerInitialize DOUBLE_FAIL_WITH=35",
         "NVreg_RestrictProfilingToAdminUsers"},
        {"DOUBLE_DENIAL=ends-tracing DOUBLE_FAIL=cuptiRangeProfilerStart DOUBLE_FAIL_WITH=35",
         "NVreg_RestrictProfilingToAdminUsers"},
        {"DOUBLE_FAIL=cuptiRangeProfilerStop DOUBLE_FAIL_WITH=crash", "crashed or hung"}};
    for (size_t i = 0; i < RF_COUNT(ways); i++) {
        const json_t *report = profiled(ways[i][0], "", "steps 20");
        assert_near(sum_of(report, "gemm", "seconds"), 0.04, 0.003);
        cr_assert(has_note(kernel_of(report, "gemm"), ways[i][1]), "%s", ways[i][0]);
        cr_assert_eq(total_of(report, "lost_launches"), 0);
    }
}

/* A card in exclusive mode allows only one context. */
Test(profile_sets, the_trial_is_over_before_the_program_has_a_context)
{
    profiled("", "", "once");
    cr_assert_str_eq(shell("grep -E '^counted|has a context' log | uniq").out,
                     "counted\nthe program has a context\ncounted in a profile\n");
}

Test(profile_sets, twenty_steps_of_300_kernels_have_counts_for_95_percent_of_their_time)
{
    const char *const manners[] = {"names", "grids",           "arguments",
                                   "timed", "arguments,timed", "grids,unwaited"};
    for (size_t i = 0; i < RF_COUNT(manners); i++) {
        const struct ran ran = profile("", "", text_of("training %s", manners[i]));
        const json_t *report = report_of("run.json");
        cr_assert_geq(total_of(report, "counted_pct"), 95, "%s: %g%%", manners[i],
                      total_of(report, "counted_pct"));
        cr_assert_eq(sum_of(report, NULL, "launches"), 6000);
        const double share_of_ops = sum_of(report, NULL, "ops") / strtod(ran.out, NULL);
        cr_assert(share_of_ops >= 0.95 && share_of_ops <= 1.001, "%s: %g", manners[i],
                  share_of_ops);
    }
}
