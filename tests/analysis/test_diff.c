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
    MAKE_RUN("after.json", {"new", .seconds = 0.1e-3}, {"new", .seconds = 0.1e-3},
             {"fast", .seconds = 0.5e-3}, {"more", .seconds = 1.01e-3},
             {"more", .seconds = 1.01e-3}, {"slow", .seconds = 1.1e-3});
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
             {"void tile<256, 8>(float*)", .seconds = 0.8e-3}, {"apply<Mul>", .seconds = 1.4e-3});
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
    MAKE_RUN("after.json", {"b", .seconds = 1e-3}, {"c", .seconds = 1e-3});
    assert_refused(check("5"), 2, "nothing to check");
    assert_refused(check("five"), 2, "takes a percentage");
    assert_refused(check("-1"), 2, "takes a percentage");
    assert_refused(shell(RAFTER " diff before.json"), 2, "needs two files");
    assert_refused(shell(RAFTER " diff before.json after.json -o after.json"), 2,
                   "would be overwritten");
}

static void write_times(const char *file, const char *rows)
{
    char text[2048];
    RF_FORMAT(text, "kernel,launches,time (ms)\n%s\n", rows);
    write_file(file, text);
}

/* "LATER<-EARLIER:how" for each pair whose names differ. */
static const char *renames_in(const char *before, const char *after, const char *options)
{
    static char text[1024];
    write_times("before.csv", before);
    write_times("after.csv", after);
    const struct ran ran = shell(RAFTER " diff before.csv after.csv --format json %s", options);
    assert_exit(ran, 0);
    text[0] = '\0';
    size_t i;
    const json_t *row;
    json_array_foreach (json_object_get(parse_json(ran.out), "kernels"), i, row) {
        if (json_object_get(row, "renamed_by"))
            RF_APPEND(text, " ",
                      rf_phrase("%s<-%s:%s", text_in(row, "kernel"), text_in(row, "before_kernel"),
                                text_in(row, "renamed_by"))
                          .text);
    }
    return text;
}

Test(diff, a_renamed_kernel_is_guessed_only_where_there_is_no_other_candidate)
{
    const char *const cases[][3] = {
        {"first,1,5", "second,3,4", "second<-first:guess-last-left"},
        {"e,1,1\nfirst,2,5", "e,1,1\nsecond,2,4", "second<-first:guess-last-left"},
        {"scan,1,5\nblur(int),1,5", "scan_v2,2,2\nblurTiled(long),1,4",
         "scan_v2<-scan:guess-close-name blurTiled(long)<-blur(int):guess-close-name"},
        {"void a<float>(),1,5\nb,1,1\nc,1,1", "void a<__half>(),1,4",
         "void a<__half>()<-void a<float>():guess-close-name"},
        {"e,1,1\nfirst,2,5", "e,1,1\nsecond,3,4", ""},
        {"first,1,5\nother,1,5", "second,1,4\nthird,1,4", ""},
        {"scan,1,5", "scan_v2,1,4\nscan_v3,1,3", ""},
        {"e,1,1\nmap<Add>,1,5", "e,1,1\nmap<Mul>,1,5", ""},
        {"void k<T>(int),1,5", "void at::k<at::T>(int),1,5", ""},
        {"sgemm,1,5", "layer_norm,1,4", ""},
    };
    RF_EACH (each, cases, RF_COUNT(cases))
        cr_expect_str_eq(renames_in((*each)[0], (*each)[1], ""), (*each)[2]);

    MAKE_RUN("before.json", {"first", 1e-3, .ops = 1e9});
    MAKE_RUN("after.json", {"second", 1e-3, .ops = 9e9});
    cr_assert_str_eq(status_of(difference(), "second"), "added");

    MAKE_RUN("before.json", {"first", 1e-3, .ops = 1e9}, {"first", 1e-3, .ops = 1e9});
    MAKE_RUN("after.json", {"second", 1.5e-3, .ops = 2e9});
    assert_exit(check("5"), 0);
    MAKE_RUN("after.json", {"second", 1.5e-3, .ops = 1e9});
    assert_refused(check("5"), 1, "50.0% slower, which is over 5%: second");
}

Test(diff, a_stated_pair_overrides_names_and_a_doubtful_one_is_refused)
{
    const char *const both = "void ns::scan(int),1,5\nscan_fast<int=2>,1,4\nscan_faster,1,1";
    cr_assert_str_eq(renames_in(both, both, "--pair 'scan=<int=2>'"),
                     "scan_fast<int=2><-void ns::scan(int):stated");
    const char *const refusals[][2] = {
        {"scan", "takes OLD=NEW"},
        {"scan=fast", "fits 2 kernels of the later run"},
        {"blur=scan", "the earlier run has no timed kernel named 'blur'"},
        {"scan=faster --pair scan=scan", "is in two pairs"},
    };
    RF_EACH (each, refusals, RF_COUNT(refusals))
        assert_refused(shell(RAFTER " diff before.csv after.csv --pair %s", (*each)[0]), 2,
                       (*each)[1]);
}

Test(diff, the_total_catches_what_no_pair_does)
{
    const struct {
        const char *after;
        const char *options;
        int status;
    } cases[] = {
        {"embed,10,1\nfallback,10,39", "", 1},
        {"embed,10,1\ntiled,20,18", "", 1},
        {"embed,10,1\ntiled,10,9\nextra,1,2", "", 1},
        {"embed,10,1\ntiled,20,18", "--ignore-total", 0},
        {"embed,10,1\ntiled,20,18", "--kernel embed", 0},
        {"embed,10,1\ntiled,5,4.5", "", 0},
        {"embed,10,1\ntiled,10,9\nncclDevKernel_AllReduce,1,20", "", 0},
        {"embed,10,0.1\nfallback,10,9.9", "", 2},
        {"embed,10,0.1\nfallback,10,9.9", "--pair tiled=", 0},
        {"embed,10,1\nfallback,10,9", "", 0},
        {"embed,10,0.1\ntiled_v2,10,9.9", "", 1},
        {"embed,10,0.1\nfallback,10,9.9", "--pair tiled=fallback", 1},
    };
    write_times("before.csv", "embed,10,1\ntiled,10,9");
    RF_EACH (each, cases, RF_COUNT(cases)) {
        write_times("after.csv", each->after);
        assert_exit(shell(RAFTER " diff before.csv after.csv --fail-over 5 %s", each->options),
                    each->status);
    }
    write_times("after.csv", "embed,10,1\nsecond,3,9");
    assert_contains(shell(RAFTER " diff before.csv after.csv --fail-over 5 --format md").out,
                    "but 1 added kernel has no earlier one");
    write_times("after.csv", cases[0].after);
    const json_t *report = parse_json(shell(RAFTER " diff before.csv after.csv --format json").out);
    assert_near(number_in(row_of(report, "change", "basis", "kernels"), "change_pct"), 300, 1e-9);
}

Test(diff, a_slower_guess_never_passes_though_the_total_hides_it)
{
    const struct {
        struct made_kernel after;
        int status;
    } cases[] = {
        {{"other", 3e-3, .dram_bytes = 1e9}, 1},
        {{"other", 3e-3, .dram_bytes = 2e9}, 2},
        {{"other", 3e-3, .dram_bytes = 1e9, .grid = "8,1,1"}, 2},
        {{"other", 1e-3, .dram_bytes = 2e9}, 0},
        {{"flip_v2", 3e-3, .dram_bytes = 2e9, .grid = "8,1,1"}, 1},
    };
    MAKE_RUN("before.json", {"flip", 1e-3, .dram_bytes = 1e9}, {"rest", .seconds = 9e-3});
    RF_EACH (each, cases, RF_COUNT(cases)) {
        MAKE_RUN("after.json", each->after, {"rest", .seconds = 1e-3});
        assert_exit(check("5"), each->status);
    }

    MAKE_RUN("before.json", {"k<float>", 1e-3, .ops = 1e9});
    MAKE_RUN("after.json", {"k<double>", 9e-3, .ops = 1.5e9});
    assert_exit(check("5"), 1);
    assert_refused(check("5 --ignore-total"), 2, "a guessed pair is 800.0% slower");
    assert_contains(check("5 --ignore-total").out, "NO PASS");
    assert_refused(check("900 --ignore-total"), 2, "nothing to check");
    assert_exit(check("900 --ignore-total --pair k=k"), 0);
}

struct clocked {
    double us, sm_mhz, memory_mhz, dram_pct;
};

static void write_clocked(const char *file, struct clocked k)
{
    char text[1024];
    RF_FORMAT(text,
              "\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\","
              "\"sm__cycles_elapsed.avg.per_second\",\"dram__cycles_elapsed.avg.per_second\","
              "\"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed\"\n"
              "\"\",\"\",\"us\",\"Mhz\",\"Mhz\",\"%%\"\n\"0\",\"k\",\"%g\",\"%g\",\"%g\",\"%g\"\n",
              k.us, k.sm_mhz, k.memory_mhz, k.dram_pct);
    write_file(file, text);
}

Test(diff, a_change_of_clock_neither_fails_a_kernel_nor_hides_its_loss)
{
    const struct {
        struct clocked after;
        const char *status;
    } cases[] = {
        {{125, 800, 900, 10}, "same"},     {{150, 800, 900, 10}, "slower"},
        {{80, 1250, 900, 10}, "same"},     {{95, 1250, 900, 10}, "slower"},
        {{110, 800, 900, 10}, "same"},     {{90, 800, 900, 10}, "faster"},
        {{100, 1250, 900, 90}, "same"},    {{125, 800, 900, 90}, "slower"},
        {{100, 1000, 1000, 90}, "slower"}, {{150, 1000, 600, 90}, "same"},
    };
    write_clocked("before.csv", (struct clocked){100, 1000, 900, 50});
    RF_EACH (each, cases, RF_COUNT(cases)) {
        write_clocked("after.csv", each->after);
        const struct ran ran =
            shell(RAFTER " diff before.csv after.csv --fail-over 5 --format json");
        assert_exit(ran, strcmp(each->status, "slower") == 0);
        const json_t *report = parse_json(ran.out);
        const struct clocked k = each->after;
        cr_expect_str_eq(status_of(report, "k"), each->status, "%g us", k.us);
        const double clock_ratio = k.dram_pct > 60 ? k.memory_mhz / 900 : k.sm_mhz / 1000;
        const json_t *const rows[] = {row_of(report, "kernels", "kernel", "k"),
                                      row_of(report, "change", "basis", "kernels")};
        for (size_t i = 0; i < RF_COUNT(rows) && clock_ratio != 1; i++)
            assert_near(100 + number_in(rows[i], "at_one_clock_pct"), k.us * clock_ratio, 1e-6);
    }
}

Test(diff, another_mix_of_kernels_is_no_change_of_clock)
{
    write_clocked("after.csv", (struct clocked){100, 1000, 900, 50});
    shell("(cat after.csv; echo '\"1\",\"gone\",\"900\",\"2000\",\"900\",\"50\"') >before.csv");
    const struct ran ran = shell(RAFTER " diff before.csv after.csv");
    assert_contains(ran.out, "1 same, 1 removed");
    cr_assert_null(strstr(ran.out, "clock"), "%s", ran.out);
}

Test(diff, markdown_leads_with_the_verdict_and_folds_the_rest_away)
{
    char rows[1024] = "";
    for (int i = 0; i < 12; i++)
        RF_APPEND(rows, "\n", rf_phrase("steady%d,1,1", i).text);
    write_times("before.csv", text_of("%s\n</details>|@all,1,1", rows));
    write_times("after.csv", text_of("%s\n</details>|@all,1,2", rows));
    const struct ran ran = shell(RAFTER " diff before.csv after.csv --fail-over 5 --format md");
    assert_exit(ran, 1);
    const char *const in_order[] = {"**FAIL**: \\</details\\>\\|\\@all is 100.0% slower",
                                    "**Total kernel time** went from 13.00 ms to 14.00 ms",
                                    "| slower |",
                                    "5 more in the full table",
                                    "\n<details>",
                                    "**Before**",
                                    "| Noise |",
                                    "\n</details>\n"};
    const char *at = ran.out;
    RF_EACH (text, in_order, RF_COUNT(in_order))
        cr_assert(at = strstr(at, *text), "no %s in order: %s", *text, ran.out);
    cr_assert_null(strstr(ran.out, "</details>|"));
}

Test(diff, the_title_reaches_every_format)
{
    MAKE_RUN("run.json", {"k", 1e-3, .ops = 1e9, .dram_bytes = 1e9});
    const char *const formats[] = {"table", "md", "html", "svg", "json", "csv"};
    RF_EACH (format, formats, RF_COUNT(formats))
        assert_contains(
            shell(RAFTER " diff run.json run.json --title 'Wider tiles' --format %s 2>&1", *format)
                .out,
            "Wider tiles");
}

Test(diff, a_change_of_limiter_is_shown)
{
    MAKE_RUN("before.json", {"k", 1e-3, .ops = 1e6, .dram_bytes = 3e9});
    MAKE_RUN("after.json", {"k", 1e-3, "bf16:tensor", .ops = 9e11, .dram_bytes = 1e6});
    const json_t *row = row_of(difference(), "kernels", "kernel", "k");
    cr_assert_str_eq(text_in(row, "before_limiter"), "dram");
    cr_assert_str_eq(text_in(row, "limiter"), "tensor");
    assert_contains(check("5").out, "dram \u2192 tensor");
}
