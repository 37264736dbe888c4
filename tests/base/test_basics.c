#include "base/stats.h"
#include "run/gemm_shape.h"
#include "support/support.h"

SUITE(basics);

Test(basics, four_samples_have_their_median_between_two)
{
    const double samples[] = {4, 1, 9, 2};
    cr_assert_eq(rf_summarize(samples, 4).median, 3);
}

Test(basics, summary_ignores_an_outlier_and_names_the_median_sample)
{
    const double samples[] = {500, 9, 11, 10, 8};
    const struct rf_summary summary = rf_summarize(samples, 5);
    cr_assert_eq(summary.median, 10);
    cr_assert_eq(summary.median_index, 3);
    assert_near(summary.spread, 0.1, 1e-12);
}

Test(basics, a_precision_selects_all_its_units_and_a_unit_narrows_it)
{
    rf_path_set set;
    struct rf_error err;
    cr_assert_eq(rf_path_set_parse("FP64:vector, bf16", &set, &err), RF_OK);
    cr_assert_eq(set, RF_PATH_BIT(RF_FP64_VECTOR) | RF_PATH_BIT(RF_BF16_VECTOR) |
                          RF_PATH_BIT(RF_BF16_TENSOR) | RF_PATH_BIT(RF_BF16_SPARSE));
    const char *const wrong[] = {"", "fp", "fp6", "fp32:tensor", ",fp32"};
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        cr_assert_eq(rf_path_set_parse(wrong[i], &set, &err), RF_ERR_INPUT, "%s", wrong[i]);
}

Test(basics, gemm_shapes_are_three_positive_sizes)
{
    struct rf_gemm_shape shape;
    struct rf_error err;
    cr_assert_eq(rf_gemm_shape_parse("2X30x400", &shape, &err), RF_OK);
    cr_assert(shape.m == 2 && shape.n == 30 && shape.k == 400);
    const char *const wrong[] = {"",      "8x8",    "8x8x",    "8x8x8x8",
                                 "0x8x8", "-8x8x8", "8x8x1e3", "8x8x99999999999999999999"};
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        cr_assert_eq(rf_gemm_shape_parse(wrong[i], &shape, &err), RF_ERR_INPUT, "%s", wrong[i]);
}

Test(basics, cutting_text_never_splits_a_character)
{
    char buffer[5];
    rf_format(buffer, sizeof buffer, "ab\u20AC");
    cr_assert_str_eq(buffer, "ab");
}
