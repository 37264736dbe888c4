#include "profile/profiled.h"

SUITE(profile_ranges);

static double launches_in(const json_t *report, const char *range)
{
    return number_in(row_of(report, "ranges", "range", range), "launches");
}

Test(profile_ranges, kernels_are_grouped_by_every_kind_of_range)
{
    const json_t *report = profiled("", "", "nested");
    const struct {
        const char *range;
        double launches;
    } ranges[] = {
        {"setup", 1},
        {"step", 16},
        {"step > vorw\u00E4rts", 8},
        {"step > vorw\u00E4rts > attention", 4},
        {"step > attention", 4},
        {"step > backward", 4}, /* autograd's thread, and not the loader's */
        {"evaluation", 1},
    };
    cr_assert_eq(json_array_size(json_object_get(report, "ranges")), RF_COUNT(ranges));
    for (size_t i = 0; i < RF_COUNT(ranges); i++)
        cr_expect_eq(launches_in(report, ranges[i].range), ranges[i].launches, "%s",
                     ranges[i].range);
    const json_t *step = first_row(report, "ranges");
    assert_near(number_in(step, "ops"), 16 * GEMM_OPS, 1e-9);
    assert_near(number_in(step, "pct_of_roof"), 50, 0.003);
    assert_near(number_in(step, "pct_of_time"), 100 * 16.0 / 23, 0.003);
}

Test(profile_ranges, a_name_that_holds_the_separator_is_one_range)
{
    const json_t *report = profiled("", "--time-only", "arrows");
    cr_assert_eq(json_array_size(json_object_get(report, "ranges")), 2);
    cr_assert_eq(launches_in(report, "loss > 1"), 2);
    cr_assert_eq(launches_in(report, "loss > 1 > skip"), 1);
}

Test(profile_ranges, the_filter_keeps_and_counts_only_what_is_within_the_range)
{
    const json_t *report = profiled("", "--nvtx attention", "nested");
    cr_assert_eq(rows_of(report, NULL), 1);
    assert_near(sum_of(report, "gemm", "ops"), 8 * GEMM_OPS, 1e-9);
    cr_assert_eq(counts_made(), 1);
    assert_near(wall_pct(report, "filtered"), 100 * 15.0 / 23, 0.003);
    cr_assert_eq(sum_of(profiled("", "--nvtx 'st?p'", "nested"), NULL, "launches"), 16);
}

Test(profile_ranges, endless_numbered_ranges_are_folded_and_can_still_be_picked)
{
    const json_t *report = profiled("", "", "numbered 10000");
    cr_assert_eq(json_array_size(json_object_get(report, "ranges")), 65);
    cr_assert_eq(launches_in(report, "step #"), 10000 - 64);
    cr_assert_eq(launches_in(profiled("", "--nvtx 'step 9000'", "numbered 10000"), "step 9000"), 1);
}

Test(profile_ranges, started_ranges_may_overlap_and_a_payload_may_pop)
{
    const json_t *report = profiled("", "", "overlapping");
    cr_assert_eq(json_array_size(json_object_get(report, "ranges")), 4);
    cr_assert_eq(launches_in(report, "step > outer"), 1);
    cr_assert_eq(launches_in(report, "other > outer"), 1);
    report = profiled("", "--nvtx step", "overlapping");
    cr_assert(rows_of(report, NULL) == 1 && rows_of(report, "inside") == 1);
}
