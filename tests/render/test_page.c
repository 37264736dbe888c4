/* The HTML report in headless Chromium, and the SVG in an XML parser. */
#include "support/cards.h"
#include "support/layered_trace.h"
#include "support/runs.h"

#define SYNTHETIC_RUN SOURCE_DIR "/benchmarks/synthetic_run.py"
#define CHROMIUM                                                        \
    "env -u LD_PRELOAD chromium --headless --no-sandbox --disable-gpu " \
    "--user-data-dir=$PWD/browser --window-size=1400,1200 "

SUITE(page);

/* What page_checks.js saw in the page that these arguments write. */
static json_t *browse(const char *arguments)
{
    assert_exit(shell(RAFTER " %s -o page.html", arguments), 0);
    const struct ran ran =
        shell("(cat page.html; echo '<script>'; cat %s/tests/render/*_checks.js; echo '</script>') "
              ">checked.html; " CHROMIUM
              "--dump-dom \"file://$PWD/checked.html\" | sed -n 's/.*SEEN {/{/p'",
              SOURCE_DIR);
    json_t *seen = parse_json(ran.out);
    cr_assert_eq(json_array_size(json_object_get(seen, "errors")), 0, "%s", ran.out);
    const char *state;
    json_t *snapshot;
    json_object_foreach (seen, state, snapshot) {
        cr_assert_str_empty(text_in(snapshot, "collisions"), "when %s, labels collide: %s", state,
                            text_in(snapshot, "collisions"));
    }
    return seen;
}

static double saw(const json_t *seen, const char *state, const char *key)
{
    return number_in(json_object_get(seen, state), key);
}

Test(page, a_fleets_cards_are_paged_and_searched)
{
    save_healthy_cards(0, 80);
    assert_exit(shell(RAFTER " fleet runs -o page.html"), 0);
    write_file(
        "search.html",
        "<script>addEventListener('load', () => {"
        "const shown = () => document.querySelectorAll('#cards tbody tr:not([hidden])').length;"
        "const before = shown(), box = document.querySelector('input');"
        "box.value = 'node3'; box.dispatchEvent(new Event('input'));"
        "document.body.textContent = `SEEN ${before} ${shown()} ${box.placeholder}`;"
        "});</script>");
    assert_contains(shell("cat search.html >>page.html; " CHROMIUM
                          "--dump-dom \"file://$PWD/page.html\" | grep SEEN")
                        .out,
                    "SEEN 50 8 Search hosts");
}

Test(page, works_offline_with_3_50_and_5000_kernels)
{
    const int sizes[] = {3, 50, 5000};
    for (size_t i = 0; i < RF_COUNT(sizes); i++) {
        shell(SYNTHETIC_RUN " %d >run.json", sizes[i]);
        const json_t *seen = browse("report run.json");
        const double points = saw(seen, "opened", "points");
        const int bf16_kernels = (sizes[i] + 6) / 7;
        const int flash_kernels = (sizes[i] + 3) / 7;
        cr_assert_geq(points, 0.995 * sizes[i]);
        cr_assert_eq(saw(seen, "opened", "rows"), fmin(sizes[i], 50));
        cr_assert_lt(saw(seen, "opened", "roofs"), 10);
        cr_assert_eq(saw(seen, "all_roofs", "roofs"), 10);
        cr_assert_eq(saw(seen, "reset", "roofs"), saw(seen, "opened", "roofs"));
        cr_assert_geq(saw(seen, "opened", "labels"), 3);
        cr_assert_eq(saw(seen, "opened", "requests"), 0);
        cr_assert_lt(saw(seen, "zoomed", "points"), points);
        cr_assert_eq(saw(seen, "reset", "points"), points);
        cr_assert_lt(saw(seen, "reset", "drift"), 0.2, "the script and the SVG disagree");
        assert_near(saw(seen, "without_bf16", "points"), points - bf16_kernels, 0.002);
        cr_assert_eq(saw(seen, "without_bf16", "roofs"), saw(seen, "opened", "roofs") - 1);
        assert_near(saw(seen, "searched", "points"), flash_kernels, 0.005);
        cr_assert_eq(saw(seen, "searched", "rows"), fmin(flash_kernels, 50));
        assert_contains(text_in(seen, "tip"), "Of roof");
        assert_contains(text_in(seen, "details"), "It ");
        const char *const links[] = {"point_finds_row", "row_finds_point", "is_sorted"};
        for (size_t l = 0; l < RF_COUNT(links); l++)
            cr_assert(json_is_true(json_object_get(seen, links[l])), "%s with %d", links[l],
                      sizes[i]);
    }
}

static void write_run(const char *name_in_json)
{
    const char *const kernel =
        "{\"name\": \"%s%d\", \"device\": 0, \"launches\": 1, \"seconds\": {\"value\": 0.001}, "
        "\"counters_origin\": \"counted\", \"counters\": {\"dram__bytes.sum\": 1e8, "
        "\"lts__t_bytes.sum\": 1e9, "
        "\"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum\": %d000000000}}";
    write_file(
        "run.json",
        text_of("{\"format\": \"rafter-run\", \"version\": 1, \"source\": \"%s\", \"devices\": "
                "[{\"name\": \"%s\", \"compute_capability\": \"9.0\"}], \"processes\": [], "
                "\"measurements\": [], \"kernels\": [%s, %s]}",
                name_in_json, name_in_json, text_of(kernel, name_in_json, 1, 1),
                text_of(kernel, name_in_json, 2, 5)));
}

Test(page, the_level_filter_moves_points_to_their_intensity_at_that_level)
{
    write_run("k");
    const json_t *seen = browse("report run.json --gpu h100-sxm");
    assert_contains(text_in(json_object_get(seen, "l2"), "axis"), "L2");
    cr_assert_lt(saw(seen, "l2", "shift"), -20);
    cr_assert_eq(saw(seen, "l2", "points"), 2);
    cr_assert_eq(saw(seen, "opened", "precisions"), 0, "a lone precision needs no button");
}

Test(page, names_stay_text_in_html_and_svg)
{
    write_run(
        "</title></script><img src=x onerror=\\\"hacked=1\\\">']]>&amp;\\u0001\\u202e\\uffff`");
    const json_t *seen = browse("report run.json --gpu h100-sxm");
    cr_assert_eq(number_in(seen, "intruders"), 0);
    assert_contains(text_in(seen, "details"), "</script><img src=x onerror=\"hacked=1\">']]>&amp;");
    const struct ran ran =
        shell(RAFTER " report run.json --format svg | python3 -c 'import sys, xml.etree."
                     "ElementTree as x; print(sorted({e.tag.split(\"}\")[1] for e in "
                     "x.parse(sys.stdin.buffer).iter()}))'");
    assert_exit(ran, 0);
    cr_assert(strstr(ran.out, "'circle'") && !strstr(ran.out, "img") && !strstr(ran.out, "script"),
              "%s", ran.out);
}

static const char *read_in(const json_t *seen, const char *state, const char *key)
{
    return text_in(json_object_get(seen, state), key);
}

#define RANGE "</script><img src=x onerror='hacked=1'>&amp;"
#define FORWARD "all steps|forward|Block \u00D73|aten::linear > aten::mm|aten::add|"
#define UPDATE RANGE "|custom::update|aten::add|(no scope)"

Test(page, a_traces_tree_unfolds_by_keyboard_and_is_linked_to_the_chart_both_ways)
{
    write_layered_trace("trace.json", 3, RANGE);
    const json_t *seen = browse("report trace.json");
    cr_assert_eq(number_in(seen, "intruders"), 0);
    cr_assert_eq(saw(seen, "opened", "roofs"), 1);
    cr_assert_lt(saw(seen, "reset", "drift"), 0.2, "the script and the SVG disagree");
    cr_assert_str_eq(read_in(seen, "tree_opened", "tree"), FORWARD RANGE "|(no scope)");
    cr_assert_eq(saw(seen, "tree_opened", "stops"), 1);
    cr_assert_eq(saw(seen, "tree_opened", "rows"), 4);

    cr_assert_str_eq(read_in(seen, "node_chosen", "tree"), "all steps|forward|" UPDATE);
    cr_assert_str_eq(read_in(seen, "node_chosen", "bright"), "add [4096,4096] [4096,4096]");
    cr_assert_eq(saw(seen, "node_chosen", "rows"), 2);
    assert_contains(read_in(seen, "node_chosen", "status"), RANGE ": 2 operators");

    cr_assert_str_eq(read_in(seen, "tree_shut", "tree"), "all steps|forward|" RANGE "|(no scope)");
    cr_assert_eq(saw(seen, "tree_shut", "rows"), 4);
    assert_contains(read_in(seen, "tree_shut", "bright"), "mm [4096,4096]");

    cr_assert_str_eq(read_in(seen, "point_chosen", "tree"), FORWARD UPDATE);
    cr_assert_eq(saw(seen, "point_chosen", "marked"), 2);
    assert_contains(read_in(seen, "point_chosen", "details"), "all steps > " RANGE " > aten::add");
}

Test(page, a_diff_has_an_arrow_for_each_kernel_that_moved)
{
    shell(SYNTHETIC_RUN " 50 >before.json; " SYNTHETIC_RUN " 50 2 >after.json");
    const size_t moved = line_count(
        shell(RAFTER " diff before.json after.json --format csv | grep -E ',(slower|faster),'")
            .out);
    cr_assert_gt(moved, 0);
    cr_assert_eq(saw(browse("diff before.json after.json"), "opened", "arrows"), moved);
}

Test(page, an_arrows_tail_has_a_ring_a_label_and_its_roof)
{
    MAKE_RUN("before.json", {"k<double>", 8e-3, "fp64:vector", .ops = 1e11, .dram_bytes = 2e9});
    MAKE_RUN("after.json", {"k<float>", 2e-3, "fp32:vector", .ops = 1e11, .dram_bytes = 1e9});
    const json_t *seen = browse("diff before.json after.json");
    const char *const states[] = {"opened", "reset"};
    RF_EACH (state, states, RF_COUNT(states)) {
        cr_assert_eq(saw(seen, *state, "rings"), 1);
        cr_assert_eq(saw(seen, *state, "labels"), 2);
        cr_assert_eq(saw(seen, *state, "roofs"), 2);
    }
    cr_assert_eq(saw(seen, "opened", "precisions"), 2);
    assert_contains(shell("cat page.html").out, ">before: k&#60;double&#62;</text>");
}

Test(page, the_published_example_has_no_colliding_labels_and_prints)
{
    cr_assert_eq(
        saw(browse("report " SOURCE_DIR "/examples/h100-published.json"), "opened", "points"), 3);
    shell(CHROMIUM "--print-to-pdf=page.pdf \"file://$PWD/page.html\"");
    const size_t pages = line_count(shell("grep -a '/Type /Page$' page.pdf").out);
    cr_assert(pages >= 1 && pages <= 4, "%zu pages", pages);
}

Test(page, a_report_with_nothing_to_draw_has_no_svg)
{
    write_file("run.csv",
               "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,k,Duration,us,1\n");
    assert_refused(shell(RAFTER " report run.csv -o chart.svg"), 2, "no chart to draw");
    cr_assert_neq(shell("ls chart.svg*").status, 0);
    assert_contains(shell(RAFTER " report run.csv --format html").out, "--gpu");
}
