/* What gives way when time runs short. Here bench's clock is the card's virtual one. */
#include "bench/benched.h"

SUITE(budget);

/* At this slowdown a whole bench's counted launches take about 10 s. */
static json_t *hurried(const char *settings, const char *arguments)
{
    shell("rm -f log");
    const struct ran ran = on_card(
        "h100-sxm",
        text_of("DOUBLE_CARD_CLOCK=1 DOUBLE_COUNTED_SLOWDOWN=30 DOUBLE_LOG=log %s", settings),
        text_of("bench -o run.json %s", arguments));
    assert_exit(ran, 0);
    return parse_json(read_file("run.json"));
}

static size_t searches(const char *of)
{
    return line_count(shell("grep '^search %s' log", of).out);
}

static void assert_all_counted(const json_t *run)
{
    cr_assert_gt(length_of(run, "kernels"), 0);
    for (size_t i = 0; i < length_of(run, "kernels"); i++)
        cr_assert_str_empty(text_in(item_of(run, "kernels", i), "uncounted"));
}

Test(budget, the_default_bench_fits_in_60_s_and_tries_more_than_it_must)
{
    assert_all_counted(hurried("", ""));
    cr_assert_lt(card_seconds(), 58);
    cr_assert_gt(searches("fp16"), 1);
}

Test(budget, a_late_bench_drops_only_the_shapes_that_hold_no_record)
{
    /* Each call to NVML stands for a slow host. */
    const char *const slow = "DOUBLE_NVML_CALL_S=2";
    const char *const arguments = "--only 'gemm.bf16,gemm.fp32,sweep.*,dram.*'";
    const json_t *run = hurried(slow, arguments);
    cr_assert_gt(card_seconds(), 60);
    assert_all_counted(run);
    cr_assert_str_empty(text_in(measurement_on(run, 0, "gemm.bf16"), "caveat"));
    cr_assert_str_eq(shell("grep '^search' log | cut -d' ' -f2- | sort").out,
                     "bf16 TN 1024x15360x4096\nbf16 TN 2048x2048x13312\nbf16 TN 8192x8192x8192\n"
                     "fp32 NN 2048x2048x13312\nfp32 NN 4096x4096x4096\nfp32 NT 2048x2048x13312\n"
                     "fp32 TN 2048x2048x13312\n");
    hurried(slow, "--only gemm.bf16,sweep.* --time-only --unhurried");
    cr_assert_eq(searches("bf16"), 8);
}

Test(budget, a_late_quick_bench_still_counts)
{
    assert_all_counted(hurried("DOUBLE_NVML_CALL_S=2", "--quick --only gemm.bf16,dram.read"));
    cr_assert_gt(card_seconds(), 10);
}

Test(budget, further_shapes_give_way_to_counting)
{
    /* At a fiftieth of its speed, the card needs most of the time to count its vector probes. */
    const char *const arguments = "--only 'sweep.*,gemm.bf16'";
    assert_all_counted(hurried("DOUBLE_SPEED=0.02", arguments));
    cr_assert_eq(searches("bf16"), 3);
    hurried("DOUBLE_SPEED=0.02", text_of("%s --time-only", arguments));
    cr_assert_eq(searches("bf16"), 8);
}
