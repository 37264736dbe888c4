/* report's --kernel and --fail-under. */
#include "support/support.h"

SUITE(gate);

#define TITLES "kernel,ms,GFLOP,MB,precision\n"

/* At 3,350 GB/s: 80%, 50% and 10% of the roof, in 10, 9.9 and 0.1 ms. */
static const char solver[] = TITLES "\"void relax<float>(float *, int)\",10,1,26800,fp32\n"
                                    "residual,9.9,1,16582.5,fp32\n"
                                    "fill,0.1,0,33.5,fp32\n";

static struct ran report(const char *table, const char *options)
{
    write_file("t.csv", table);
    return shell(RAFTER " report t.csv --gpu h100-sxm --format json %s", options);
}

static size_t rows_in(struct ran ran, const char *table)
{
    return json_array_size(json_object_get(parse_json(ran.out), table));
}

Test(gate, a_chosen_kernel_keeps_its_share_of_all_and_the_saved_run_is_whole)
{
    const struct ran ran = report(solver, "--kernel '^res' --save run.json");
    assert_exit(ran, 0);
    cr_assert_eq(rows_in(ran, "kernels"), 1);
    assert_near(number_in(first_row(parse_json(ran.out), "kernels"), "pct_of_time"), 49.5, 1e-9);
    assert_contains(ran.out, "1 of 3 launches, with 49.5% of their time");
    cr_assert_null(strstr(ran.out, "relax"));
    cr_assert_eq(json_array_size(json_object_get(report_of("run.json"), "kernels")), 3);
}

Test(gate, a_pattern_that_matches_nothing_suggests_names)
{
    const char *const cases[][2] = {
        {"residul", "did you mean residual?"},
        {"RELAX", "relax<float>"},
        {"'relax<float>(float *, int)'", "no kernel as a regular expression; did you mean"},
        {"attention", ", residual, fill"},
        {"'('", "is not a regular expression"},
    };
    RF_EACH (c, cases, RF_COUNT(cases))
        assert_refused(report(solver, text_of("--kernel %s", (*c)[0])), 2, (*c)[1]);
}

Test(gate, one_file_with_a_match_is_enough)
{
    write_file("other.csv", TITLES "other,1,1,1,fp32\n");
    const struct ran ran = report(solver, "other.csv --kernel other");
    assert_exit(ran, 0);
    cr_assert_eq(rows_in(ran, "kernels"), 1);
}

Test(gate, kernels_under_the_share_are_named_and_the_report_is_written)
{
    const struct ran ran = report(solver, "--fail-under 60%");
    assert_exit(ran, 1);
    assert_contains(ran.err, "under 60% of the roof: residual (50.0%), fill (10.0%, only 0.5% of "
                             "the time); to leave helpers out, choose the kernels with --kernel");
    cr_assert(rows_in(ran, "kernels") == 3 && rows_in(ran, "gate") == 2);
    const json_t *miss = first_row(parse_json(ran.out), "gate");
    cr_assert_str_eq(text_in(miss, "outcome"), "under");
    assert_near(number_in(miss, "pct_of_roof_at_clock"), 50, 1e-9);
}

Test(gate, only_chosen_kernels_are_held_to_it_and_the_share_itself_passes)
{
    const struct ran ran = report(solver, "--kernel relax --fail-under 80");
    assert_exit(ran, 0);
    assert_contains(ran.out, "PASS: 1 kernel at 80% of the roof or more");
    assert_exit(report(solver, "--kernel relax --fail-under 80.01"), 1);
    assert_refused(report(solver, "--fail-under 101"), 2, "up to 100");
}

Test(gate, what_cannot_be_judged_is_no_pass)
{
    const char *const cases[][3] = {
        {TITLES "good,1,1,3000,fp32\nblind,1,1,,fp32\n", "", "blind: DRAM bytes were not counted"},
        {TITLES "magic,1,900,1,fp32\n", "", "it is above its roof"},
        {solver, "--precision fp8", "nothing to check"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const struct ran ran = report((*c)[0], text_of("--fail-under 1 %s", (*c)[1]));
        assert_exit(ran, 2);
        assert_contains(ran.err, (*c)[2]);
        assert_contains(ran.out, "NO PASS");
    }
    const struct ran no_card = shell(RAFTER " report t.csv --fail-under 1");
    assert_exit(no_card, 2);
    assert_contains(no_card.err, "roofs are not known");
    const struct ran both = report(TITLES "slow,1,1,1,fp32\nblind,1,1,,fp32\n", "--fail-under 50");
    assert_exit(both, 1);
    assert_contains(both.err, "1 could not be judged");
}

Test(gate, a_prediction_is_no_pass)
{
    const struct ran ran = shell(RAFTER " model gemm 64 64 64 --gpu h100-sxm --precision bf16 "
                                        "-o p.json && " RAFTER " report p.json --fail-under 1");
    assert_exit(ran, 2);
    assert_contains(ran.err, "nothing to check");
}

static struct ran gate_printout(const char *rows, double least_pct)
{
    write_file("ncu.txt", text_of("  k() (4096, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, "
                                  "CC 8.0\n  Duration  ms  1.00\n%s",
                                  rows));
    return shell(RAFTER " report ncu.txt --gpu a100-sxm-40 --fail-under %g", least_pct);
}

Test(gate, the_share_is_that_at_the_clock_that_ran)
{
    /* 7.8 TFLOP/s is 40% of 19.5, and 80% of that at half of 1,410 MHz. */
    const char *rows = "  SM Frequency  Mhz  705.00\n  dram__bytes.sum  Mbyte  1.00\n"
                       "  sm__sass_thread_inst_executed_op_ffma_pred_on.sum  inst  3,900,000,000\n";
    const struct ran ran = gate_printout(rows, 79);
    assert_exit(ran, 0);
    assert_contains(ran.out, "clock that");
    assert_contains(gate_printout(rows, 81).err, "k() (80.0%)");
}

Test(gate, counted_work_far_below_every_roof_is_under_and_not_unjudged)
{
    const struct ran ran =
        gate_printout("  dram__bytes.sum  Mbyte  155.50\n"
                      "  sm__sass_thread_inst_executed_op_ffma_pred_on.sum  inst  1\n",
                      50);
    assert_exit(ran, 1);
    assert_contains(ran.err, "(10.0%)");
}

Test(gate, the_default_sets_shares_serve_but_a_busy_l1_is_no_roof)
{
    const char *rows = "  DRAM Throughput  %  35.00\n  L1/TEX Cache Throughput  %  97.00\n"
                       "  Elapsed Cycles  cycle  1000\n  SM Active Cycles  cycle  1000\n"
                       "  Memory Throughput  %  97.00\n  Compute (SM) Throughput  %  10.00\n";
    assert_exit(gate_printout(rows, 35), 0);
    assert_contains(gate_printout(rows, 50).err, "under 50% of the roof: k() (35.0%)");
}

Test(gate, a_trace_says_what_is_checked_and_shows_the_chosen_kernels)
{
    const struct ran ran =
        shell(RAFTER " report " FIXTURES "/kineto/step.json --kernel gemm --fail-under 5");
    assert_exit(ran, 0);
    assert_contains(ran.out, "In a trace, each kernel");
    assert_contains(ran.out, "gemm_backward");
    assert_exit(shell(RAFTER " report " FIXTURES "/kineto/step.json --fail-under 5"), 2);
}

Test(gate, an_incomplete_run_is_no_pass)
{
    assert_exit(report(solver, "--save run.json"), 0);
    const struct ran ran =
        shell("sed -i 's/\"source\"/\"incomplete\": \"cut\", &/' run.json; " RAFTER
              " report run.json --gpu h100-sxm --fail-under 1");
    assert_exit(ran, 2);
    assert_contains(ran.err, "the run is incomplete");
}

#define ROW(metric, unit, value) "  " metric "  " unit "  " #value "\n"
#define BUSY(counter, pct) ROW(counter ".avg.pct_of_peak_sustained_elapsed", "%", pct)
#define SHARES(dram, issue, l1)              \
    BUSY("sm__pipe_tensor_cycles_active", 0) \
    BUSY("gpu__dram_throughput", dram) BUSY("sm__issue_active", issue) BUSY("l1tex__throughput", l1)
#define SECTORS(all, ideal)                                     \
    ROW("memory_l2_theoretical_sectors_global", "sectors", all) \
    ROW("memory_l2_theoretical_sectors_global_ideal", "sectors", ideal)
#define DRAM_MBYTES(count) ROW("dram__bytes.sum", "Mbyte", count)
#define FMAS(count) ROW("sm__sass_thread_inst_executed_op_ffma_pred_on.sum", "inst", count)
#define THREADS(count) ROW("smsp__thread_inst_executed_per_inst_executed.ratio", "", count)

Test(gate, waste_is_no_achievement)
{
    const char *const cases[][2] = {
        {SHARES(88, 5, 30) DRAM_MBYTES(1280) SECTORS(40000000, 10000000), "(22.0% without its"},
        {SHARES(88, 5, 30) DRAM_MBYTES(1280) SECTORS(40000000, 10000000) FMAS(1), "(22.0% without"},
        {SHARES(36, 5, 10) DRAM_MBYTES(512) SECTORS(16000000, 4000000), "(9.0% without its"},
        {SHARES(5, 80, 30) THREADS(4), "(10.0% without its waste)"},
        {SHARES(20, 80, 30) THREADS(4), "(20.0% without its waste)"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const struct ran ran = gate_printout((*c)[0], 30);
        assert_exit(ran, 1);
        assert_contains(ran.err, (*c)[1]);
        assert_contains(ran.out, "needed work");
        cr_assert_null(strstr(ran.out, "more than its headroom"));
    }
}

Test(gate, excess_sectors_that_the_caches_gather_are_mentioned_and_cost_nothing)
{
    const struct ran ran =
        gate_printout(SHARES(88, 5, 30) DRAM_MBYTES(1280) SECTORS(120000000, 40000000), 88);
    assert_exit(ran, 0);
    assert_contains(ran.out, "3.0 times");
    cr_assert_null(strstr(ran.out, "passed only"));
}

Test(gate, a_pass_by_a_busy_share_says_so)
{
    const char *const cases[][2] = {
        {SHARES(10, 40, 90), "settle it."},
        {SHARES(10, 78, 30) DRAM_MBYTES(155.5) FMAS(1950000000), "20.0%"},
    };
    RF_EACH (c, cases, RF_COUNT(cases)) {
        const struct ran ran = gate_printout((*c)[0], 35);
        assert_exit(ran, 0);
        assert_contains(ran.out, "passed only");
        assert_contains(ran.out, (*c)[1]);
        assert_contains(ran.out, "Share  Headroom  Of roof  By ");
        assert_contains(ran.out, "busy issue");
        assert_contains(ran.out, "Of roof is how busy that unit was");
    }
}

Test(gate, work_that_matches_nothing_in_any_file_is_refused)
{
    const char *work = "--work other=fp32,1e9,1e9";
    assert_exit(report(solver, work), 0);
    const struct ran ran = report(solver, text_of("%s --fail-under 1", work));
    assert_exit(ran, 2);
    assert_contains(ran.err, "which matches nothing");
    cr_assert_null(strstr(ran.out, "PASS"));
    write_file("other.csv", TITLES "other,1,1,1,fp32\n");
    assert_exit(report(solver, text_of("%s other.csv --fail-under 1", work)), 0);
}

Test(gate, a_saving_beyond_the_headroom_says_where_it_comes_from)
{
    /* Half of 9.7 TFLOP/s. */
    write_file("ncu.txt",
               "  k() (4096, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n" ROW(
                   "Duration", "ms",
                   1.00) SHARES(2, 5, 5) DRAM_MBYTES(1) BUSY("sm__pipe_fp64_cycles_active", 85)
                   ROW("sm__sass_thread_inst_executed_op_dfma_pred_on.sum", "inst", 2425000000));
    const json_t *row = first_row(report_of("ncu.txt --gpu a100-sxm-40"), "kernels");
    assert_near(number_in(row, "pct_of_roof_at_clock"), 50, 1e-2);
    cr_assert_str_eq(text_in(row, "measure"), "operations");
    cr_assert_gt(number_in(row, "saving_s"), number_in(row, "headroom_at_clock_s"));
    assert_contains(text_in(row, "advice"), "since it comes from another precision");
    assert_contains(text_in(row, "advice"), "not every busy cycle is a full FMA");
}
