/* Where the time went in a real trace of FP8 training, against figures worked out separately. */
#include "support/cards.h"

SUITE(real_breakdown);

#define TRACE SOURCE_DIR "/../shared/traces/h100-compile-fp8-train-rank0.json.gz"

static double part_ms(const json_t *report, const char *part)
{
    return 1e3 * number_in(row_of(report, "breakdown", "part", part), "seconds");
}

/* Over the rows whose `key` starts with `prefix`. */
static double sum_of(const json_t *report, const char *table, const char *key, const char *prefix,
                     const char *column)
{
    double sum = 0;
    for (size_t i = 0; i < row_count(report, table); i++) {
        const json_t *row = json_array_get(json_object_get(report, table), i);
        if (strncmp(text_in(row, key), prefix, strlen(prefix)) == 0)
            sum += rf_known_or(number_in(row, column), 0);
    }
    return sum;
}

Test(real_breakdown, rank_0_goes_from_its_wall_time_down_to_its_mfu)
{
    require_file(TRACE);
    const json_t *report = report_of(TRACE);
    const json_t *totals = first_row(report, "totals");
    assert_near(number_in(totals, "wall_s"), 176.3e-3, 0.001);
    assert_near(sum_of(report, "breakdown", "part", "", "seconds"), number_in(totals, "wall_s"),
                1e-9);

    /* 29.977 TFLOP at BF16's 989.4 TFLOP/s and 15.191 at FP8's 1,978.9 take 37.97 ms. The separate
     * figure is 37.8, and as much more below peak. */
    assert_near(part_ms(report, "at_peak"), 37.97, 0.001);
    assert_near(part_ms(report, "at_peak") + part_ms(report, "below_peak"), 37.8 + 17.1, 0.002);
    assert_near(number_in(totals, "mfu_pct"), 21.4, 0.01);
    cr_assert(json_is_true(json_object_get(totals, "mfu_is_lower_bound")));
    assert_near(part_ms(report, "exposed_communication"), 40.7, 0.002);
    assert_near(part_ms(report, "idle_host_late"), 7.2, 0.01);
    assert_near(part_ms(report, "idle_host_late") + part_ms(report, "idle"), 11.9, 0.005);

    /* The separate figure counts this Triton kernel as attention, for its name. It is a reduction
     * that feeds attention's backward. */
    const double misnamed_ms =
        1e3 * sum_of(report, "kernels", "kernel", "triton_per_fused__flash_attn", "seconds");
    const double triton_ms = 1e3 * sum_of(report, "operators", "operator", "triton_", "seconds");
    assert_near(part_ms(report, "attention") + misnamed_ms, 14.0, 0.005);
    assert_near(triton_ms - misnamed_ms, 44.1, 0.005);
    const json_t *cast =
        row_of(report, "operators", "operator",
               "triton_poi_fused__scaled_mm__to_copy_clone_div_lift_fresh_permute_0");
    assert_near(part_ms(report, "loss") + 1e3 * number_in(cast, "seconds"), 15.2, 0.005);
    assert_near(number_in(row_of(report, "operators", "operator", "aten::mm"), "ops_per_s"), 689e12,
                0.005);
}
