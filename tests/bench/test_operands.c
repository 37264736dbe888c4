#include "bench/gemm/probe.h"
#include "support/support.h"

SUITE(operands);

Test(operands, encodings_match_the_formats_definitions)
{
    const struct {
        enum rf_format format;
        double value;
        uint64_t bits;
    } cases[] = {
        {RF_FORMAT_F64, -2, 0xC000000000000000},
        {RF_FORMAT_F32, 1.5, 0x3FC00000},
        {RF_FORMAT_F16, 1, 0x3C00},
        {RF_FORMAT_F16, 0x1p-24, 1},
        {RF_FORMAT_BF16, 258, 0x4381},
        {RF_FORMAT_E4M3, 1, 0x38},
        {RF_FORMAT_E4M3, -0x3p-9, 0x83},
        {RF_FORMAT_E5M2, 2, 0x40},
        {RF_FORMAT_S8, -128, 0x80},
        {RF_FORMAT_S4, -1, 0xF},
        {RF_FORMAT_S32, -1, 0xFFFFFFFF},
        {RF_FORMAT_F32, 0, 0},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        cr_assert_eq(rf_encode(rf_layout_of(cases[i].format), cases[i].value), cases[i].bits,
                     "case %zu", i);
        cr_assert_eq(rf_decode(rf_layout_of(cases[i].format), cases[i].bits), cases[i].value,
                     "case %zu", i);
    }
}

/* Converting raw random integers to FP8 would saturate nearly all of them: easy, constant data. */
Test(operands, floats_are_close_to_standard_normal_in_every_format)
{
    enum { DRAWS = 20000 };
    for (int format = RF_FORMAT_F64; format <= RF_FORMAT_E5M2; format++) {
        double sum = 0;
        double sum_of_squares = 0;
        for (uint64_t i = 0; i < DRAWS; i++) {
            const double value =
                rf_decode(rf_layout_of(format), rf_random_element(rf_layout_of(format), 1, i));
            sum += value;
            sum_of_squares += value * value;
        }
        cr_assert_lt(fabs(sum / DRAWS), 0.03);
        assert_near(sqrt(sum_of_squares / DRAWS), 1, 0.1);
    }
}
