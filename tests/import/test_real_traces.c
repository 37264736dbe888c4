/* Real traces, against the values that a separate reader found in them. */
#include <regex.h>

#include "support/tsv.h"

SUITE(real_traces);

#define TRACES SOURCE_DIR "/../shared/traces"

static const char *cell_of(const json_t *row, const char *column)
{
    const json_t *cell = json_object_get(row, column);
    if (json_is_number(cell))
        return text_of("%.15g", json_number_value(cell));
    return json_is_string(cell) ? json_string_value(cell) : "";
}

/* The patterns are Perl's, of which they use only \d beyond POSIX's. */
static bool has_pattern(const char *text, const char *pattern)
{
    for (const char *digit; (digit = strstr(pattern, "\\d"));)
        pattern = text_of("%.*s[0-9]%s", (int)(digit - pattern), pattern, digit + 2);
    regex_t regex;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB), 0);
    const bool is_found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return is_found;
}

/* Terms such as kind=gemm or scope~forward$, joined by &. */
static bool matches(const json_t *row, const char *terms)
{
    char *rest = (char *)text_of("%s", terms);
    for (char *term; (term = strsep(&rest, "&")) && *term;) {
        const int length = (int)strcspn(term, "=~");
        const char *cell = cell_of(row, text_of("%.*s", length, term));
        const char *wanted = term + length + 1;
        if (term[length] == '=' ? strcmp(cell, wanted) != 0 : !has_pattern(cell, wanted))
            return false;
    }
    return true;
}

static json_t *lines_of(const char *file)
{
    const struct ran ran = shell(RAFTER " report " TRACES "/%s", file);
    assert_exit(ran, 0);
    json_t *rows = parse_json("[]");
    for (char *rest = (char *)ran.out, *line; (line = strsep(&rest, "\n"));)
        json_array_append_new(rows, json_pack("{ss}", "line", line));
    return rows;
}

static void check(const json_t *rows, const json_t *expected, size_t line)
{
    const char *column = text_in(expected, "column");
    const char *match = cell_of(expected, "match");
    const char *value = cell_of(expected, "value");
    double count = 0;
    double sum = 0;
    bool are_empty = true;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!matches(row, match))
            continue;
        count++;
        sum += json_number_value(json_object_get(row, column));
        are_empty &= !*cell_of(row, column);
    }
    const double found = !strcmp(column, "rows") ? count : !strcmp(column, "any") ? count > 0 : sum;
    const double wanted = strtod(value, NULL);
    const double tolerance = strtod(text_in(expected, "tolerance"), NULL);
    cr_expect(*value ? fabs(found - wanted) <= tolerance * wanted : count > 0 && are_empty,
              "line %zu: %s of '%s' is %.15g, not '%s'", line, column, match, found, value);
}

Test(real_traces, every_expected_value_holds)
{
    const json_t *all = read_tsv(TRACES "/EXPECTED.tsv");
    const json_t *report = NULL;
    const char *reported = "";
    cr_assert_gt(json_array_size(all), 0);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *expected = json_array_get(all, i);
        const char *file = text_in(expected, "file");
        const char *table = text_in(expected, "table");
        if (strcmp(file, reported) != 0)
            report = report_of(TRACES "/%s", file);
        reported = file;
        check(strcmp(table, "text") == 0 ? lines_of(file) : json_object_get(report, table),
              expected, i + 2);
    }
}

Test(real_traces, a_trace_and_a_kernels_report_keep_their_own_remarks)
{
    const char *files = TRACES "/h100-compile-fp8-train-rank0.json.gz " TRACES
                               "/../ncu-reports/rtx4090-2023-transposes.ncu-rep";
    require_file(TRACES);
    const json_t *report = report_of("%s", files);
    assert_contains(text_in(row_of(report, "remarks", "kind", "fine"), "text"), "the GEMMs");
    assert_contains(text_in(first_row(report, "kernel_remarks"), "advice"), "at its roof");
}
