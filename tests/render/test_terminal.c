#include "render/user_text.h"
#include "support/support.h"

SUITE(terminal);

static size_t widest_line(const char *text)
{
    size_t widest = 0;
    for (size_t length; *text; text += length + 1) {
        length = strcspn(text, "\n");
        const size_t width = rf_text_width(text, length);
        widest = width > widest && !memchr(text, '`', length) ? width : widest;
    }
    return widest;
}

Test(terminal, tables_fit_any_width_and_lose_no_figure)
{
    const char *const reports[] = {"report " FIXTURES "/raw.csv", "report " FIXTURES "/run-v1.json",
                                   "devices"};
    const char *const figures = "grep -oE '[0-9,.]+( [kMGT]?(FLOP/s|B/s)|%)' | sort -u";
    for (size_t i = 0; i < RF_COUNT(reports); i++) {
        const char *wide = shell(RAFTER " %s | tr -s ' \\n' ' ' | %s", reports[i], figures).out;
        for (int columns = 60; columns <= 150; columns += 10) {
            cr_assert_leq(widest_line(shell("COLUMNS=%d " RAFTER " %s", columns, reports[i]).out),
                          (size_t)columns, "%s at %d", reports[i], columns);
            cr_assert_str_eq(shell("COLUMNS=%d " RAFTER " %s | tr -s ' \\n' ' ' | %s", columns,
                                   reports[i], figures)
                                 .out,
                             wide);
        }
    }
}

Test(terminal, the_width_comes_from_the_terminal_and_a_pipe_has_none)
{
    const char *shown = shell("NO_COLOR=1 script -qec 'stty cols 70; " RAFTER " report " FIXTURES
                              "/raw.csv' /dev/null | tr -d '\\r'")
                            .out;
    cr_assert(widest_line(shown) > 50 && widest_line(shown) <= 70, "%s", shown);
    cr_assert_gt(widest_line(shell(RAFTER " report " FIXTURES "/raw.csv").out), 120);
}

Test(terminal, wide_and_combining_characters_take_their_own_room)
{
    cr_assert_eq(rf_text_width("\u884C\u5217e\u0301", 9), 5);
    char text[] = "\u884C\u5217\u7A4D\u548C\u6F14\u7B97";
    rf_text_cut(text, 8);
    cr_assert_str_eq(text, "\u884C\u5217...");
}

Test(terminal, the_roofline_names_its_points_and_is_code_in_markdown)
{
    const char *out = shell(RAFTER " report " FIXTURES "/raw.csv").out;
    assert_contains(out, "- bf16:tensor\n");
    assert_contains(out, "\n  A  gemm<128, 256>(const half *, int)\n");
    const char *markdown = shell(RAFTER " report " FIXTURES "/raw.csv --format md").out;
    const char *const parts[] = {"## What the card reaches", "## Largest savings",
                                 "\n      A  gemm<128, 256>", "### bf16", "## Advice"};
    for (size_t i = 0; i < RF_COUNT(parts); i++)
        assert_contains(markdown, parts[i]);
}
