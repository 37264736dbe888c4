#include "support/answers.h"
#include "text/units.h"

SUITE(units);

Test(units, a_profilers_units_scale_by_powers_of_a_thousand)
{
    const struct {
        const char *unit;
        int exponent;
    } cases[] = {{"nsecond", -9},    {"us", -6},        {"MS", -3}, {"s", 0},
                 {"Mbyte", 6},       {"Tbyte/s", 12},   {"Ghz", 9}, {"cycle/usecond", 6},
                 {"Kbyte/block", 3}, {"inst/cycle", 0}, {"", 0}};
    int exponent;
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        cr_assert(rf_unit_exponent(cases[i].unit, &exponent) && exponent == cases[i].exponent, "%s",
                  cases[i].unit);
    cr_assert(!rf_unit_exponent("KiB", &exponent) && !rf_unit_exponent("m", &exponent) &&
              !rf_unit_exponent("byte/week", &exponent));
}

static json_t *kernel_of(const char *table)
{
    write_file("table", table);
    return first_row(report_of("table --gpu h100-sxm"), "kernels");
}

static json_t *claim_in(const char *text)
{
    write_file("claims", text);
    return claim_of("claims --gpu h100-sxm --precision bf16 --model llama-3-8b");
}

Test(units, a_time_is_the_same_in_a_title_a_cell_a_claim_and_a_profilers_file)
{
    const struct {
        const char *unit;
        double seconds;
    } times[] = {{"ns", 1e-9},          {"nanoseconds", 1e-9}, {"usecond", 1e-6},
                 {"\u00B5s", 1e-6},     {"\u03BCsec", 1e-6},   {"MS", 1e-3},
                 {"millisecond", 1e-3}, {"secs", 1},           {"minutes", 60},
                 {"mins", 60},          {"hr", 3600},          {"days", 86400}};
    for (size_t i = 0; i < RF_COUNT(times); i++) {
        const char *unit = times[i].unit;
        const double wanted = 2 * times[i].seconds;
        assert_near(number_in(kernel_of(text_of("kernel,time (%s)\nk,2\n", unit)), "seconds"),
                    wanted, 1e-12);
        assert_near(number_in(kernel_of(text_of("kernel,time\nk,2 %s\n", unit)), "seconds"), wanted,
                    1e-12);
        const json_t *claim = claim_in(text_of("TTFT: 2 %s\n", unit));
        assert_near(100 * number_in(claim, "bound_s") / number_in(claim, "pct_of_peak"), wanted,
                    1e-9);
        int exponent;
        if (times[i].seconds <= 1)
            cr_expect(rf_unit_exponent(unit, &exponent) && pow(10, exponent) == times[i].seconds,
                      "%s", unit);
    }
}

Test(units, an_amount_in_a_table_is_that_much_a_second_in_a_claim)
{
    const struct {
        const char *unit;
        double size;
    } amounts[] = {{"kB", 1e3},        {"Mbyte", 1e6}, {"gigabytes", 1e9}, {"GiB", 0x1p30},
                   {"Gbit", 1.25e8},   {"TB", 1e12},   {"kFLOP", 1e3},     {"GOPs", 1e9},
                   {"teraFLOP", 1e12}, {"EFLOP", 1e18}};
    for (size_t i = 0; i < RF_COUNT(amounts); i++) {
        const char *unit = amounts[i].unit;
        const bool is_ops = strstr(unit, "OP") != NULL;
        const char *const tables[] = {
            text_of("kernel,precision,ms,%s\nk,bf16,1,2\n", unit),
            text_of("kernel,precision,ms,%s\nk,bf16,1,2 %s\n", is_ops ? "work" : "traffic", unit)};
        for (size_t k = 0; k < RF_COUNT(tables); k++)
            cr_expect_eq(number_in(kernel_of(tables[k]), is_ops ? "ops" : "dram_bytes"),
                         2 * amounts[i].size, "%s", tables[k]);
        cr_expect_eq(number_in(claim_in(text_of("It does 2 %s/s.\n", unit)),
                               is_ops ? "ops_per_s_per_gpu" : "bytes_per_s_per_gpu"),
                     2 * amounts[i].size, "%s", unit);
    }
}

Test(units, words_that_only_look_like_units_are_none)
{
    const json_t *row = kernel_of("kernel,ms,H,IB,bits,hours,Time (%),min\nk,1,8,4,16,3,50,7\n");
    cr_assert(number_in(row, "seconds") == 0.001 && !json_object_get(row, "dram_bytes"));
    write_file("table", "kernel,ms,bytes\nk,1,2.5e\n");
    assert_refused(shell("%s report table", RAFTER), 2, "the unit of '2.5e'");
    write_file("claims", "The 3 top cards do 5 FLOPS on 70B tokens at 80 GB.\n");
    assert_refused(shell("%s claims claims --gpu h100", RAFTER), 2, "holds no claim");
}
