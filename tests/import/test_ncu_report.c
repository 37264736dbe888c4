#include "support/support.h"

SUITE(ncu_report);

/* A report here is the magic number, and then what the fake ncu prints for it. */
static void install_ncu(const char *script)
{
    write_file("ncu", text_of("#!/bin/sh\n%s\n", script));
    assert_exit(shell("chmod +x ncu; (printf 'NVR\\0'; cat %s/raw.csv) >'a; b.ncu-rep'", FIXTURES),
                0);
}

Test(ncu_report, is_read_through_ncu_from_a_file_or_a_pipe)
{
    install_ncu("echo \"$@\" >arguments; tail -c +5 \"$2\"");
    const char *const commands[] = {"$RAFTER report 'a; b.ncu-rep'", "cat a*rep | $RAFTER report -",
                                    "cat a*rep | zstd >z.ncu-repz; $RAFTER report z*"};
    for (size_t i = 0; i < RF_COUNT(commands); i++) {
        const struct ran ran =
            shell("RAFTER=%s; PATH=$PWD:$PATH; %s --format json", RAFTER, commands[i]);
        assert_exit(ran, 0);
        cr_assert_eq(number_in(first_row(parse_json(ran.out), "kernels"), "ops"), 1978.8e9);
    }
    assert_contains(read_file("arguments"), "--csv --page raw --print-units base");
}

Test(ncu_report, without_ncu_the_remedy_is_named)
{
    install_ncu("");
    assert_refused(shell("PATH=$PWD/none %s report a*rep", RAFTER), 2, "there is no ncu on PATH");
}

Test(ncu_report, a_failure_of_ncu_is_quoted_and_its_rows_are_not_used)
{
    install_ncu("tail -c +5 \"$2\"; echo '==ERROR== Too new.'; exit 1");
    assert_refused(shell("PATH=$PWD:$PATH %s report a*rep", RAFTER), 2,
                   "ncu could not read it: Too new.");
}
