#include "support/answers.h"
#include "text/typed_number.h"

SUITE(typed_number);

static const struct rf_interval small = {1, 4095, .is_whole = true, .word = "all"},
                                large = {0, 1e15, .is_whole = true},
                                share = {0, 100, .is_percentage = true},
                                loss = {0, 1e300, .is_percentage = true};

Test(typed_number, each_spelling_gives_its_value_or_is_refused)
{
    const struct {
        const struct rf_interval *range;
        const char *text;
        double wanted;
    } cases[] = {
        {&small, "12", 12},    {&small, " +12 ", 12},   {&small, "010", 10},
        {&small, "1e3", 1000}, {&small, "0x10", NAN},   {&small, "all", 0},
        {&small, "0", NAN},    {&small, "4096", NAN},   {&small, "1.5", NAN},
        {&small, "2k", NAN},   {&small, "5%", NAN},     {&small, "", NAN},
        {&small, "1,5", NAN},  {&small, "1 2", NAN},    {&large, "6.7B", 6700000000},
        {&large, "2k", 2000},  {&large, "1.1T", 11e11}, {&large, "1e3k", NAN},
        {&large, "2kk", NAN},  {&large, "k", NAN},      {&large, "all", NAN},
        {&large, "inf", NAN},  {&large, "nan", NAN},    {&large, "-1", NAN},
        {&share, "7.5%", 7.5}, {&share, ".5", 0.5},     {&share, "%", NAN},
        {&share, "5%%", NAN},  {&loss, "8k", NAN},      {&loss, "8k%", NAN},
        {&loss, "8000", 8000},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        double value;
        struct rf_error err;
        const char *text = cases[i].text;
        const bool is_read =
            rf_typed_number("--n", text, strlen(text), cases[i].range, &value, &err) == RF_OK;
        cr_assert(is_read ? value == cases[i].wanted : isnan(cases[i].wanted), "'%s'", text);
    }
}

Test(typed_number, a_number_too_long_to_read_whole_is_refused)
{
    char text[400];
    rf_format(text, sizeof text, "1.%0300de3", 0);
    double value;
    struct rf_error err;
    cr_assert_eq(rf_typed_number("--n", text, strlen(text), &small, &value, &err), RF_ERR_INPUT);
}

Test(typed_number, a_claims_figure_takes_a_suffix_and_keeps_its_printed_digits)
{
    const char *const cases[][2] = {
        {"2k", "sparse-only"}, {"0.002M", "sparse-only"}, {"2000", "impossible"}};
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        cr_expect_str_eq(
            text_in(claim_of("--gpu h100-sxm --precision bf16 --tflops %s", cases[i][0]),
                    "verdict"),
            cases[i][1]);
    cr_expect_str_eq(
        text_in(claim_of("--gpu h100-sxm --model llama-3-8b --tokens-per-s 82k"), "claim"),
        "82k tokens/s");
    const char *const wrong[] = {"k", "2kk", "2k5", "2 k", "2K", "2kB"};
    for (size_t i = 0; i < RF_COUNT(wrong); i++)
        assert_refused(shell(RAFTER " claims --gpu t4 --tflops '%s'", wrong[i]), 2, "positive");
}
