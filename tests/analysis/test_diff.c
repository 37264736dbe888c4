#include "support/runs.h"

SUITE(diff);

static json_t *difference(void)
{
    const struct ran ran = shell(RAFTER " diff before.json after.json --format json");
    assert_exit(ran, 0);
    return parse_json(ran.out);
}

static const char *status_of(const json_t *report, const char *kernel)
{
    return text_in(row_of(report, "kernels", "kernel", kernel), "status");
}

static struct ran check(const char *limit)
{
    return shell(RAFTER " diff before.json after.json --fail-over %s", limit);
}

Test(diff, time_per_launch_is_judged_and_the_limit_sets_the_status)
{
    MAKE_RUN("before.json", {"slow", .seconds = 1e-3}, {"more", .seconds = 1e-3},
             {"fast", .seconds = 1e-3}, {"gone", .seconds = 1e-3});
    MAKE_RUN("after.json", {"new", .seconds = 1}, {"fast", .seconds = 0.5e-3},
             {"more", .seconds = 1.01e-3}, {"more", .seconds = 1.01e-3},
             {"slow", .seconds = 1.1e-3});
    const json_t *report = difference();
    const char *const statuses[][2] = {{"slow", "slower"},
                                       {"more", "same"},
                                       {"fast", "faster"},
                                       {"gone", "removed"},
                                       {"new", "added"}};
    for (size_t i = 0; i < RF_COUNT(statuses); i++)
        cr_assert_str_eq(status_of(report, statuses[i][0]), statuses[i][1]);
    assert_near(number_in(row_of(report, "kernels", "kernel", "slow"), "change_pct"), 10, 1e-9);
    assert_refused(check("5%"), 1, "10.0% slower, which is over 5%: slow");
    assert_contains(check("5").out, "1 slower, 1 faster, 1 same, 1 added, 1 removed");
    assert_exit(check("10.5"), 0);
    assert_exit(shell(RAFTER " diff before.json before.json --fail-over 0"), 0);
}

Test(diff, a_run_that_was_cut_short_does_not_pass_against_a_whole_one)
{
    const char *const cut_short = "sed -i 's/\"source\"/\"incomplete\": \"it crashed\", &/'";
    MAKE_RUN("before.json", {"first", .seconds = 1e-3}, {"second", .seconds = 1e-3});
    MAKE_RUN("after.json", {"first", .seconds = 1e-3});
    assert_exit(check("5"), 0);
    shell("%s after.json", cut_short);
    assert_refused(check("5"), 2, "cannot pass --fail-over: it crashed");
    shell("%s before.json", cut_short);
    assert_exit(check("5"), 0);
}

Test(diff, a_retiled_kernel_is_paired_even_if_a_shape_now_serves_another_problem)
{
    MAKE_RUN("before.json", {"gemm", 1e-3, .grid = "64,1,1"}, {"gemm", 2e-3, .grid = "128,1,1"},
             {"void tile<128, 64>(float*)", .seconds = 1e-3}, {"apply<Add>", .seconds = 1e-3});
    MAKE_RUN("after.json", {"gemm", 0.9e-3, .grid = "32,1,1"}, {"gemm", 1.8e-3, .grid = "64,1,1"},
             {"void tile<256, 8>(float*)", .seconds = 0.8e-3}, {"apply<Mul>", .seconds = 9e-3});
    const json_t *report = difference();
    assert_near(number_in(row_of(report, "kernels", "kernel", "gemm"), "change_pct"), -10, 1e-9);
    cr_assert_str_eq(status_of(report, "void tile<256, 8>(float*)"), "faster");
    cr_assert_str_eq(status_of(report, "apply<Mul>"), "added");
    assert_exit(check("0"), 0);
}

Test(diff, one_shapes_loss_is_not_hidden_by_the_others_or_by_a_new_one)
{
    MAKE_RUN("before.json", {"k", 1e-3, .grid = "1,1,1"}, {"k", 100e-3, .grid = "100,1,1"});
    MAKE_RUN("after.json", {"k", 2e-3, .grid = "1,1,1"}, {"k", 100e-3, .grid = "100,1,1"},
             {"k", 1e-3, .grid = "2,1,1"});
    assert_refused(check("50"), 1, "100.0% slower");
}

Test(diff, scatter_between_launches_is_noise_and_a_mix_of_sizes_is_not)
{
    MAKE_RUN("before.json", {"k", .seconds = 0.8e-3}, {"k", .seconds = 1.2e-3},
             {"brief", .seconds = 2.0e-6});
    MAKE_RUN("after.json", {"k", .seconds = 0.9e-3}, {"k", .seconds = 1.3e-3},
             {"brief", .seconds = 2.15e-6});
    assert_near(number_in(row_of(difference(), "kernels", "kernel", "k"), "noise_pct"),
                200 * sqrt(0.08), 1e-9);
    assert_exit(check("1"), 0);

    MAKE_RUN("before.json", {"k", 0.8e-3, .ops = 8e6}, {"k", 1.2e-3, .ops = 12e6});
    MAKE_RUN("after.json", {"k", 0.9e-3, .ops = 8e6}, {"k", 1.3e-3, .ops = 12e6});
    assert_exit(check("5"), 1);
}

Test(diff, roofs_are_paired_whatever_the_best_shape_and_one_that_now_fails_is_a_loss)
{
    const char *const example = SOURCE_DIR "/examples/h100-published.json";
    shell("cp %s before.json; sed 's/794.5e12/715.05e12/; s/2048x2048x13312/8x8x8/' %s >after.json",
          example, example);
    const json_t *gemm = row_of(difference(), "roofs", "probe", "gemm.bf16");
    assert_near(number_in(gemm, "change_pct"), -10, 1e-9);
    assert_refused(check("5"), 1, "gemm.bf16");
    assert_contains(shell(RAFTER " diff before.json after.json --format csv").out,
                    "gemm.bf16,8x8x8,slower,");

    shell("sed '/fma.fp32/s/\"measured\".*\"credit/\"invalid\", \"rate\": {\"reason\": \"wrong\"}, "
          "\"credit/' %s >after.json",
          example);
    assert_refused(check("1000"), 1, "fma.fp32 was measured before, and now fails");
}

Test(diff, a_check_with_nothing_to_compare_does_not_pass)
{
    MAKE_RUN("before.json", {"a", .seconds = 1e-3});
    MAKE_RUN("after.json", {"b", .seconds = 1e-3});
    assert_refused(check("5"), 2, "nothing to check");
    assert_refused(check("five"), 2, "takes a percentage");
    assert_refused(check("-1"), 2, "takes a percentage");
    assert_refused(shell(RAFTER " diff before.json"), 2, "needs two files");
    assert_refused(shell(RAFTER " diff before.json after.json -o after.json"), 2,
                   "would be overwritten");
}
