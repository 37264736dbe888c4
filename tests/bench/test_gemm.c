/* How a GEMM's candidates, shapes and layouts are searched, checked and timed. */
#include "bench/benched.h"

SUITE(gemm);

#define BF16 "--time-only --only gemm.bf16 "

/* The doubles' candidates run at these shares of the peak. */
static const double first_candidate = 0.75;
static const double best_candidate = 0.875;
static const double bf16_peak = 132 * 4096 * 0.875 * 1980e6;

static json_t *first_of(const json_t *run)
{
    return item_of(run, "measurements", 0);
}

static const char *logged(const char *start)
{
    return shell("grep '^%s' log", start).out;
}

static const char *form_of(const json_t *m)
{
    const json_t *form = json_object_get(m, "gemm");
    return text_of("%s %s %s %s %s", text_in(form, "a"), text_in(form, "b"),
                   text_in(form, "accumulator"), text_in(form, "output"), text_in(form, "layout"));
}

Test(gemm, a_falling_clock_does_not_favour_the_first_candidate)
{
    /* Timed one after the other, the best would seem over 20% slower than it is. */
    benched("DOUBLE_GEMMS_HALVE_IN_S=0.005", BF16 "--quick --gemm 8192x8192x8192", 0);
    cr_assert_eq(line_count(logged("burst")), 2);
    cr_assert_str_eq(logged("burst.*candidate 3"), logged("burst"));
}

Test(gemm, the_best_three_run_after_a_rest_and_the_winner_three_times_more)
{
    const char *const arguments = "--time-only --only gemm.int8 --gemm 4096x4096x8192";
    const json_t *run = benched("DOUBLE_SPRINTER=1", arguments, 0);
    cr_assert_str_eq(shell("grep '^burst.* 4096x4096x8192' log | cut -d' ' -f5-").out,
                     "candidate 3 after 0.1 s\ncandidate 1 after 0.1 s\ncandidate 5 after 0.1 s\n"
                     "candidate 1 after 0.2 s\ncandidate 1 after 0.2 s\ncandidate 1 after 0.2 s\n");
    cr_assert_eq(line_count(logged("burst")), 12);
    assert_contains(shell("grep -m1 '^burst' log").out, "after 1.0 s");
    const json_t *usual = benched("", arguments, 0);
    assert_near(rate_of(item_of(run, "measurements", 1)) /
                    rate_of(item_of(usual, "measurements", 1)),
                0.9 / best_candidate, 0.01);
}

Test(gemm, the_figure_is_a_burst_and_not_the_end_of_its_search)
{
    const char *const modes[] = {BF16, BF16 "--quick"};
    for (size_t i = 0; i < RF_COUNT(modes); i++) {
        const json_t *m = first_of(benched("DOUBLE_GEMMS_SAG_AFTER_S=0.03", modes[i], 0));
        assert_near(rate_of(m), best_candidate * bf16_peak, 0.04);
        cr_assert_str_empty(text_in(m, "caveat"));
    }
}

Test(gemm, one_odd_burst_moves_the_spread_and_not_the_figure)
{
    const double usual = rate_of(first_of(benched("", BF16, 0)));
    const size_t bursts = line_count(logged("burst"));
    for (size_t burst = bursts - 2; burst <= bursts; burst++) {
        const json_t *m = first_of(benched(text_of("DOUBLE_SLOW_BURST=%zu", burst), BF16, 0));
        assert_near(rate_of(m), usual, 0.002);
        cr_assert_gt(number_in(json_object_get(m, "rate"), "spread"), 0.02);
    }
}

Test(gemm, a_figure_that_only_the_search_gave_is_marked_and_is_no_roof)
{
    const json_t *run = benched("DOUBLE_INTERRUPT_AT_BURST=1", BF16, 130);
    assert_contains(text_in(first_of(run), "caveat"), "only in the search");
    const json_t *row = row_of(report_of("run.json --roof gemm"), "ladder", "path", "bf16:tensor");
    cr_assert(has_note(row, "only in the search") &&
              strcmp(text_in(row, "roof"), "datasheet") == 0);
}

Test(gemm, a_records_shape_can_win_a_quick_bench)
{
    const char *const records[][3] = {{"gemm.bf16", "2048x2048x13312"},
                                      {"gemm.fp8", "1024x9216x14336"},
                                      {"gemm.fp32", "4096x4096x4096"}};
    for (size_t i = 0; i < RF_COUNT(records); i++) {
        const json_t *run = benched(text_of("DOUBLE_BEST_SHAPE=%s", records[i][1]),
                                    text_of("--quick --time-only --only %s", records[i][0]), 0);
        cr_assert_eq(length_of(run, "measurements"), 1);
        cr_assert_str_eq(text_in(first_of(run), "shape"), records[i][1]);
    }
}

Test(gemm, a_records_shape_gets_a_burst_however_it_did_in_the_search)
{
    benched("DOUBLE_BEST_SHAPE=8192x8192x8192", BF16, 0);
    assert_contains(logged("burst"), "2048x2048x13312 candidate 3");
}

Test(gemm, fp32_is_checked_in_three_layouts_and_the_winner_is_recorded)
{
    const char *const layouts[] = {"TN", "NN", "NT"};
    for (size_t i = 0; i < RF_COUNT(layouts); i++) {
        const json_t *run =
            benched(text_of("DOUBLE_BEST_LAYOUT=%s DOUBLE_FREE_MIB=310", layouts[i]),
                    "--only gemm.fp32 --sustain 1", 0);
        cr_assert_eq(length_of(run, "measurements"), 2);
        for (size_t row = 0; row < 2; row++)
            cr_assert_str_eq(form_of(item_of(run, "measurements", row)),
                             text_of("fp32 fp32 fp32 fp32 %s", layouts[i]));
        assert_near(rate_of(item_of(run, "measurements", 1)), rate_of(first_of(run)), 0.005);
    }
}

Test(gemm, every_row_names_its_types_in_the_run_and_in_each_format)
{
    const json_t *run =
        benched("DOUBLE_FREE_MIB=310", "--time-only --only 'gemm.*' --gemm 1x3x5", 0);
    const char *const forms[][2] = {
        {"gemm.fp64", "fp64 fp64 fp64 fp64 TN"},   {"gemm.tf32", "tf32 tf32 fp32 fp32 TN"},
        {"gemm.fp16", "fp16 fp16 fp32 fp16 TN"},   {"gemm.bf16", "bf16 bf16 fp32 bf16 TN"},
        {"gemm.fp8", "e4m3 e4m3 fp32 bf16 TN"},    {"gemm.fp8.e5m2", "e5m2 e4m3 fp32 bf16 TN"},
        {"gemm.int8", "int8 int8 int32 int32 TN"}, {"gemm.fp8.fast", "e4m3 e4m3 fp32-fast bf16 TN"},
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++)
        cr_assert_str_eq(form_of(measurement_on(run, 0, forms[i][0])), forms[i][1]);
    assert_contains(form_of(row_of(run, "measurements", "outcome", "skipped")), "e4m3");

    const char *const formats[][2] = {
        {"table", "e5m2 x e4m3 + fp32 -> bf16"},
        {"md", "e5m2 x e4m3 + fp32 -"},
        {"html", "e5m2 x e4m3 + fp32 -"},
        {"json", "\"a_type\": \"e5m2\""},
        {"csv --table measurements", ",e5m2,e4m3,fp32,bf16,TN"},
    };
    for (size_t i = 0; i < RF_COUNT(formats); i++)
        assert_contains(shell("%s report run.json --format %s", RAFTER, formats[i][0]).out,
                        formats[i][1]);
}

Test(gemm, every_table_that_can_hold_a_gemm_names_its_types)
{
    benched("", "--only gemm.fp8.e5m2 --sustain 3 --operands random,zeros", 0);
    const json_t *report = report_of("run.json");
    const char *const tables[] = {"ladder",    "reach",   "rungs",  "measurements", "kernels",
                                  "sustained", "samples", "energy", "operands",     "shortfalls"};
    for (size_t i = 0; i < RF_COUNT(tables); i++) {
        cr_assert(find_row(report, tables[i], "a_type", "e5m2"), "%s", tables[i]);
        const char *csv =
            shell("%s report run.json --format csv --table %s", RAFTER, tables[i]).out;
        assert_contains(csv, ",e5m2,e4m3,fp32,bf16,TN");
    }
    assert_contains(shell("%s diff run.json run.json --format csv", RAFTER).out,
                    ",e5m2,e4m3,fp32,bf16,TN");
    /* For people, no line gives the GEMM's name without its types. */
    const char *const formats[] = {"table", "md"};
    for (size_t i = 0; i < RF_COUNT(formats); i++) {
        const char *command =
            text_of("%s report run.json --format %s | grep -E '^(. )?(sustained.)?gemm'", RAFTER,
                    formats[i]);
        cr_assert_geq(line_count(shell("%s", command).out), 8);
        cr_assert_str_empty(shell("%s | grep -v 'e5m2 x e4m3' | grep -v ': '", command).out);
    }
}

Test(gemm, diff_compares_the_winners_though_their_shapes_differ)
{
    const char *const arguments = BF16 "--quick --gemm 256x256x256";
    benched("DOUBLE_BEST_SHAPE=8192x8192x8192", arguments, 0);
    shell("mv run.json before.json");
    benched("DOUBLE_BEST_SHAPE=2048x2048x13312 DOUBLE_SPEED=0.8", arguments, 0);
    const json_t *diff =
        parse_json(shell("%s diff before.json run.json --format json", RAFTER).out);
    cr_assert_eq(length_of(diff, "roofs"), 2);
    cr_assert_str_eq(text_in(row_of(diff, "roofs", "shape", "2048x2048x13312"), "status"),
                     "slower");
}

Test(gemm, fast_accumulation_is_a_row_of_its_own_and_not_the_best_fp8_gemm)
{
    const json_t *run = benched("", "--only 'gemm.fp8,gemm.fp8.fast' --sustain 2", 0);
    const double plain = rate_of(measurement_on(run, 0, "gemm.fp8"));
    const double fast = rate_of(measurement_on(run, 0, "gemm.fp8.fast"));
    assert_near(fast / plain, 1.08, 0.01);
    const json_t *report = report_of("run.json --roof gemm");
    const json_t *ladder = row_of(report, "ladder", "path", "fp8:tensor");
    cr_assert(number_in(ladder, "gemm_ops_per_s") == plain &&
              number_in(ladder, "roof_ops_per_s") == plain &&
              number_in(ladder, "fast_gemm_ops_per_s") == fast);
    assert_near(number_in(ladder, "sustained_ops_per_s"), plain, 0.005);
    assert_near(number_in(ladder, "fast_sustained_ops_per_s"), fast, 0.005);
    cr_assert_eq(number_in(row_of(report, "reach", "path", "fp8:tensor"), "ops_per_s"), plain);
    cr_assert_eq(number_in(row_of(report, "rungs", "rung", "GEMM, fast accumulation"), "ops_per_s"),
                 fast);
    const char *const loads[] = {"sustained.gemm.fp8", "sustained.gemm.fp8.fast"};
    for (size_t i = 0; i < RF_COUNT(loads); i++)
        assert_near(number_in(row_of(report, "sustained", "probe", loads[i]), "pct_of_burst"), 100,
                    0.005);
}

Test(gemm, fast_accumulation_runs_only_where_it_has_an_effect)
{
    const char *const arguments = "bench --time-only --only gemm.fp8.fast -o run.json";
    const struct ran ada = on_card("l40s", "", arguments);
    assert_exit(ada, 0);
    assert_refused(on_card("b200", "", arguments), 2, "selects no probe");
}

Test(gemm, fast_accumulations_check_allows_its_errors_and_can_fail_at_any_k)
{
    const char *const shapes = "--quick --time-only --only 'gemm.fp8.fast,dram.read' "
                               "--gemm 64x64x32768 --gemm 64x64x65536";
    const json_t *run = benched("", shapes, 0);
    cr_assert_gt(rate_of(row_of(run, "measurements", "shape", "64x64x32768")), 0);
    assert_contains(reason_of(row_of(run, "measurements", "shape", "64x64x65536")), "too inexact");
    benched("DOUBLE_WRONG_CANDIDATE=3", shapes, 1);
}

Test(gemm, a_librarys_wrong_candidate_is_listed_and_the_next_one_gives_the_figure)
{
    const struct ran ran = run_bench("DOUBLE_WRONG_CANDIDATE=3", BF16);
    assert_exit(ran, 0);
    const json_t *run = parse_json(read_file("run.json"));
    cr_assert_eq(length_of(run, "measurements"), 2);
    assert_near(rate_of(first_of(run)), first_candidate * bf16_peak, 0.04);
    const json_t *wrong = item_of(run, "measurements", 1);
    cr_assert_str_eq(text_in(wrong, "outcome"), "skipped");
    assert_contains(reason_of(wrong),
                    text_of("cuBLASLt %s has a candidate that gives the same wrong result",
                            text_in(json_object_get(run, "versions"), "cublaslt")));
    assert_contains(ran.err, "wrong result");
    cr_assert_str_empty(logged("burst.*candidate 3"));
}

Test(gemm, a_wrong_candidate_that_could_be_the_cards_doing_fails_the_run)
{
    const char *const cases[][2] = {
        {"DOUBLE_WRONG_HOW=varying", ""},
        {"DOUBLE_WRONG_HOW=one-tile", ""},
        {"DOUBLE_WRONG_HOW=one-tile DOUBLE_WRONG_SHAPE=2048x2048x13312", ""}, /* which loses */
        {"DOUBLE_WRONG_SHAPE=256x256x256", "--gemm 256x256x256"}, /* one SM may do all of it */
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const json_t *run = benched(text_of("DOUBLE_WRONG_CANDIDATE=3 %s", cases[i][0]),
                                    text_of(BF16 "--quick %s", cases[i][1]), 1);
        cr_assert_gt(rate_of(first_of(run)), 0);
        const char *reason = reason_of(row_of(run, "measurements", "outcome", "invalid"));
        assert_contains(reason, text_of("a candidate of cuBLASLt %s",
                                        text_in(json_object_get(run, "versions"), "cublaslt")));
        assert_contains(reason, "test the card");
        const struct ran fleet = shell("%s fleet run.json", RAFTER);
        assert_exit(fleet, 1);
        assert_contains(fleet.out, "wrong result");
    }
}

Test(gemm, with_no_right_candidate_there_is_no_figure)
{
    const json_t *run = benched("DOUBLE_CORRUPT=gemm", BF16, 1);
    cr_assert_eq(length_of(run, "measurements"), 1);
    cr_assert_str_eq(text_in(first_of(run), "outcome"), "invalid");
    assert_contains(reason_of(first_of(run)), "no candidate of cuBLASLt 1");
    assert_contains(reason_of(first_of(run)), "of 3 tried");
}

Test(gemm, fp32_that_ran_in_tf32_has_no_figure_and_does_not_condemn_the_card)
{
    const json_t *run = benched("DOUBLE_FORCE_TF32=1 DOUBLE_FREE_MIB=310",
                                "--quick --time-only --only gemm.fp32,dram.read", 1);
    assert_contains(reason_of(measurement_on(run, 0, "gemm.fp32")), "only TF32's precision");
    const struct ran fleet = shell("%s fleet run.json", RAFTER);
    cr_assert(fleet.status != 0 && !strstr(fleet.out, "wrong-answer"), "%s", fleet.out);
}

Test(gemm, no_work_per_clock_is_derived_from_a_bursts_clock)
{
    benched("", BF16 "--quick --sustain 2", 0);
    const json_t *report = report_of("run.json");
    const char *const cells[][2] = {{"measurements", "pct_of_theory"},
                                    {"shortfalls", "work_per_clock_pct"},
                                    {"shortfalls", "clock_pct"}};
    for (size_t i = 0; i < RF_COUNT(cells); i++) {
        cr_assert_null(
            json_object_get(row_of(report, cells[i][0], "probe", "gemm.bf16"), cells[i][1]));
        cr_assert_gt(
            number_in(row_of(report, cells[i][0], "probe", "sustained.gemm.bf16"), cells[i][1]), 0);
    }
}
