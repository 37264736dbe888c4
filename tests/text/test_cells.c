#include "support/answers.h"

SUITE(cells);

/* Each turns a table with commas into another form of it. */
static const char *const forms[] = {
    "cat",
    "tr , '\\t'",
    "tr ',.' ';,'",
    "sed 's/,/    /g; s/^/  /'",
    "sed 's/[^,]*/\"&\"/g'",
    "sed 's/[^,]*/**&**/g; s/,/ | /g; s/.*/| & |/; 1a |---|---|'",
    "sed 's/,/ \u2502 /g; s/.*/\u2551 & \u2551/; 1a \u251C\u2500\u253C\u2500\u2524'",
    "sed 's/ /\u00A0/g; s/.*/\\x1b[1m&\\x1b[0m/'",
};

Test(cells, kernels_and_claims_come_in_the_same_forms_of_table)
{
    write_file("kernels", "kernel name,time (ms),GFLOP,precision\nbig gemm,1.25,2.5,bf16\n");
    write_file("claims", "GPU name,precision,TFLOPS\nH100 SXM,bf16,989.4\n");
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        shell("(%s) <kernels >k; (%s) <claims >c", forms[i], forms[i]);
        const json_t *row = row_of(report_of("k"), "kernels", "kernel", "big gemm");
        cr_expect(number_in(row, "seconds") == 0.00125 && number_in(row, "ops") == 2.5e9, "%s",
                  forms[i]);
        cr_expect_str_eq(verdicts_in(claims_of("c")), "datasheet-peak", "%s", forms[i]);
    }
}

Test(cells, a_later_decimal_comma_settles_an_earlier_number_in_both)
{
    write_file("k", "kernel  us\na  1.250\nb  0,5\n");
    cr_assert_eq(number_in(row_of(report_of("k"), "kernels", "kernel", "a"), "seconds"), 1250e-6);
    write_file("c", "precision  TFLOPS\nfp8  1.979\nfp32  66,9\n");
    cr_assert_str_eq(verdicts_in(claims_of("c --gpu h100")), "datasheet-peak datasheet-peak");
}

Test(cells, an_aligned_row_that_lacks_a_cell_is_refused)
{
    write_file("k", "kernel  ms  GFLOP  MB  precision\ncopy    1          5   fp32\n");
    assert_refused(shell("%s report k", RAFTER), 2, "line 2 has 4 cells under 5 titles");
}

Test(cells, a_second_aligned_table_of_claims_is_read_as_the_first)
{
    write_file("c",
               "precision  TFLOPS\nbf16  989\n\nGPU  GB/s  price\nH200  4800  9\nB200  7000  9\n");
    cr_assert_str_eq(verdicts_in(claims_of("c --gpu h100")),
                     "datasheet-peak datasheet-peak plausible");
}
