#include "support/runs.h"

SUITE(limits);

/* The timeout only catches a hang. ASan reserves terabytes, so it cannot run under the ulimit. */
#ifdef __SANITIZE_ADDRESS__
#define CONFINED(mib) "timeout 120 " RAFTER
#else
#define CONFINED(mib) "ulimit -v $((" #mib " * 1024)); timeout 120 " RAFTER
#endif

Test(limits, input_past_a_limit_is_refused_by_name)
{
    const char *const cases[][2] = {
        {"truncate -s 65G in", "larger than 64 GiB"},
        {"echo '{' >in; truncate -s 2G in", "JSON of more than 1 GiB"},
        {"head -c 17M /dev/zero | tr '\\0' a >in", "longer than 16 MiB"},
        {"(printf '{\"a\": '; head -c 100000 /dev/zero | tr '\\0' '[') >in", "depth"},
        {"(echo kernel,ms; head -c 2M /dev/zero | tr '\\0' k; echo ,1) >in",
         "name of more than 1 MiB"},
        {"(echo kernel,ms,gpu; seq -f k,1,card%.0f 4097) >in", "more than 4,096 cards"},
        {"ln -s /dev/zero in", "is a device"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_refused(shell("rm -f in; %s; " CONFINED(256) " report in", cases[i][0]), 2,
                       cases[i][1]);
    assert_refused(shell("(echo gpu,TFLOPS; yes t4,1 | head -n 20001) >claims; " CONFINED(
                       256) " claims claims"),
                   2, "more than 20000 claims");
}

Test(limits, too_many_kernels_are_refused_and_so_is_too_little_memory)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("needs ulimit -v");
#endif
    shell("(echo kernel,ms; yes k,1 | head -n 1000001) >in");
    assert_refused(shell(CONFINED(2048) " report in"), 2, "more than 1,000,000 kernels");
    assert_refused(shell(CONFINED(64) " report in"), 2, "out of host memory");
    shell("(echo kernel,ms; seq -f k%%.0f,1 30000) >in; " RAFTER " report in --save run.json");
    int mib = 12;
    for (struct ran ran;
         (ran = shell("mib=%d; " CONFINED(mib) " report run.json --format json", mib)).status != 0;
         mib += 12)
        assert_refused(ran, 2, "out of host memory");
    cr_assert_gt(mib, 24);
}

Test(limits, can_be_lifted_so_that_any_saved_run_opens)
{
    shell("(echo kernel,ms; head -c 2M /dev/zero | tr '\\0' k; echo ,1) >in");
    assert_exit(shell("export RAFTER_NO_LIMITS=1; " RAFTER " report in --save run.json && " RAFTER
                      " report run.json"),
                0);
    assert_refused(shell(RAFTER " report run.json"), 2, "set RAFTER_NO_LIMITS=1");
}
