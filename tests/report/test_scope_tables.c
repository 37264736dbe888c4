/* The tree of scopes, as programs get it and as people see it without a browser. */
#include "support/layered_trace.h"
#include "support/support.h"

SUITE(scope_tables);

static const double mm_ops = 2.0 * 4096 * 4096 * 4096;

static double in_scope(const json_t *report, const char *scope, const char *key)
{
    return number_in(row_of(report, "scopes", "scope", scope), key);
}

Test(scope_tables, time_work_and_headroom_add_up_and_work_counts_once)
{
    write_layered_trace("trace.json", 3, "update");
    const json_t *report = report_of("trace.json");
    const double mm_headroom_s = 300e-6 - mm_ops / 989.4e12;
    const double add_headroom_s = 100e-6 - 3.0 * 2 * 4096 * 4096 / 3.35e12;
    const char *const linear = "step > forward > Block_1 > aten::linear";
    assert_near(in_scope(report, linear, "ops"), 2 * mm_ops, 1e-12);
    assert_near(in_scope(report, text_of("%s > aten::mm", linear), "ops"), 2 * mm_ops, 1e-12);
    cr_assert_eq(in_scope(report, linear, "calls"), 2);
    cr_assert_eq(in_scope(report, linear, "depth"), 3);
    cr_assert_eq(in_scope(report, linear, "own_s"), 0);

    cr_assert_eq(in_scope(report, "step", "calls"), 2);
    assert_near(in_scope(report, "step", "seconds"), 3000e-6, 1e-9);
    assert_near(in_scope(report, "step", "ops"), 6 * mm_ops, 1e-12);
    assert_near(in_scope(report, "step", "headroom_s"), 6 * mm_headroom_s + 8 * add_headroom_s,
                1e-3);
    assert_near(in_scope(report, "step", "pct_of_time"), 100 * 3000 / 3050.0, 1e-9);
    assert_near(in_scope(report, "(no scope)", "seconds"), 50e-6, 1e-9);
}

Test(scope_tables, unknown_work_is_not_zero_and_a_node_tells_its_share)
{
    write_layered_trace("trace.json", 1, "update");
    const json_t *report = report_of("trace.json");
    const json_t *custom = row_of(report, "scopes", "scope", "step > update > custom::update");
    cr_assert(!json_object_get(custom, "ops") && !json_object_get(custom, "headroom_s"));
    cr_assert_eq(number_in(custom, "known_work_pct"), 0);
    assert_near(in_scope(report, "step > update", "known_work_pct"), 100 / 3.0, 1e-9);
}

Test(scope_tables, each_node_is_followed_by_those_within_it_the_longest_first)
{
    write_layered_trace("trace.json", 1, "update");
    cr_assert_str_eq(
        shell(RAFTER " report trace.json --table scopes --format csv | cut -d, -f1-3").out,
        "scope,depth,calls\n"
        "step,0,2\n"
        "step > forward,1,2\n"
        "step > forward > Block_0,2,2\n"
        "step > forward > Block_0 > aten::linear,3,2\n"
        "step > forward > Block_0 > aten::linear > aten::mm,4,2\n"
        "step > forward > Block_0 > aten::add,3,2\n"
        "step > update,1,2\n"
        "step > update > custom::update,2,2\n"
        "step > update > aten::add,2,2\n"
        "(no scope),0,\n");
}

Test(scope_tables, people_see_like_layers_as_one_and_a_wrapper_with_what_it_wraps)
{
    write_layered_trace("trace.json", 12, "up|date");
    const char *text = shell(RAFTER " report trace.json").out;
    assert_contains(text, "\nall steps ");
    assert_contains(text, "\n    Block \u00D712 ");
    assert_contains(text, "\n      aten::linear > aten::mm  7.200 ms ");
    assert_contains(shell(RAFTER " report trace.json --format md").out,
                    "\n|&emsp; up\\|date | 600.0 us |");
}

Test(scope_tables, a_remark_is_led_by_its_first_words_in_bold)
{
    write_layered_trace("trace.json", 1, "update");
    assert_contains(shell(RAFTER " report trace.json --format md").out, "\n- **Not judged**: ");
}

Test(scope_tables, redaction_drops_the_folders_from_the_tree)
{
    write_layered_trace("trace.json", 1, "load /home/private/data.bin");
    const char *page = shell(RAFTER " report trace.json --redact --format html").out;
    cr_assert(strstr(page, "data.bin") && !strstr(page, "private"));
}

Test(scope_tables, a_very_long_path_is_abridged_and_keeps_its_ends)
{
    write_layered_trace("trace.json", 1, text_of("%05000d", 0));
    const char *line =
        shell(RAFTER " report trace.json --table scopes --format csv | cut -d, -f1 | "
                     "grep custom::update")
            .out;
    cr_assert(strlen(line) <= 4097 && strstr(line, "step > 000") == line && strstr(line, "0...0"));
}

Test(scope_tables, a_profiles_ranges_are_its_scopes)
{
    const json_t *report = report_of("%s/doubles/ranges.json", FIXTURES);
    const json_t *ranges = json_object_get(report, "ranges");
    cr_assert_geq(json_array_size(ranges), 5);
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);
        cr_assert_eq(in_scope(report, text_in(range, "range"), "headroom_s"),
                     number_in(range, "headroom_s"));
    }
    cr_assert_null(json_object_get(first_row(report, "scopes"), "calls"));
    const char *text = shell(RAFTER " report %s/doubles/ranges.json", FIXTURES).out;
    assert_contains(text, "Launches  Operations      DRAM  Of roof  Headroom\nstep ");
}

/* A run of `count` ranges, each with a kernel. They are within one more, or within the last, or
 * roots. */
enum nesting { IN_ONE, IN_THE_LAST, IN_NONE };

static void write_ranges(int count, enum nesting nesting)
{
    FILE *out = fopen("run.json", "w");
    fprintf(out,
            "{\"format\": \"rafter-run\", \"version\": 1, \"source\": \"profile\", \"devices\": "
            "[{\"name\": \"card\"}], \"processes\": [{\"pid\": 1}], \"measurements\": [], "
            "\"kernels\": [{\"name\": \"k\", \"device\": 0, \"process\": 0, \"launches\": %d, "
            "\"seconds\": {\"value\": %d}}], \"scopes\": [{\"kind\": \"range\", \"name\": \"all\"}",
            count, count);
    for (int i = 0; i < count; i++)
        fprintf(out, ",\n{%s\"kind\": \"range\", \"name\": \"r%d\"}",
                nesting == IN_NONE ? ""
                                   : rf_phrase("\"parent\": %d, ", nesting == IN_ONE ? 0 : i).text,
                i);
    fputs("], \"scope_times\": [", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s{\"kernel\": 0, \"scope\": %d, \"launches\": 1, \"seconds\": 1}",
                i > 0 ? ",\n" : "", i + 1);
    fputs("]}", out);
    cr_assert_eq(fclose(out), 0);
}

Test(scope_tables, the_page_holds_only_the_longest_of_a_wide_or_deep_tree_and_says_so)
{
    write_ranges(20000, IN_ONE);
    const char *page = shell(RAFTER " report run.json --format html").out;
    assert_contains(page, "17501 more in CSV and JSON, with 87.5% of the time");
    cr_assert_lt(strlen(page), 700000);

    write_ranges(3125, IN_NONE);
    assert_contains(shell(RAFTER " report run.json --format html").out,
                    "625 more in CSV and JSON, with 20.0% of the time");

    write_ranges(150, IN_THE_LAST);
    page = shell(RAFTER " report run.json --format html").out;
    cr_assert(strstr(page, ">r98<") && !strstr(page, ">r99<"));
    assert_contains(page, "1 more in CSV and JSON, with 34.0% of the time");
}
