#include "base/json_scanner.h"
#include "support/support.h"

SUITE(json_scanner);

/* The message, which is empty for a sound document. `last` gets the last text or number. */
static const char *scan(const char *text, const char **last_text, double *last_number)
{
    struct rf_json_scanner scanner = {.in = fmemopen((char *)text, strlen(text), "r")};
    do {
        const bool has_value = rf_json_next(&scanner);
        if (has_value && last_text && scanner.type == RF_JSON_TEXT)
            *last_text = text_of("%s", scanner.text.bytes);
        if (has_value && last_number && scanner.type == RF_JSON_NUMBER)
            *last_number = scanner.number;
    } while (scanner.depth > 0 && !scanner.damage);
    struct rf_error err;
    const enum rf_status status = rf_json_finish(&scanner, &err);
    fclose(scanner.in);
    return status == RF_OK ? "" : text_of("%s", err.message);
}

Test(json_scanner, numbers_are_those_of_strtod)
{
    srand48(1);
    for (int i = 0; i < 3000; i++) {
        const double value = (drand48() - 0.2) * pow(10, (double)(lrand48() % 70 - 35));
        const char *text = text_of(i % 2 ? "%.*g" : "%.*f", (int)(lrand48() % 19), value);
        double found = RF_UNKNOWN;
        cr_assert_str_empty(scan(text, NULL, &found), "%s", text);
        cr_assert_eq(found, strtod(text, NULL), "%s", text);
    }
}

Test(json_scanner, values_are_read_whole_wherever_its_buffer_ends)
{
    const char *const tail = "\"a\\n\\\"\\u00e9\\u6F22\\ud83d\\ude80\u00E9\\/\", -12.5e-1, null]";
    const int buffer_bytes = (int)sizeof((struct rf_json_scanner *)0)->buffer;
    for (int before = buffer_bytes - (int)strlen(tail) - 1; before <= buffer_bytes; before++) {
        const char *text = NULL;
        double number = 0;
        cr_assert_str_empty(scan(text_of("[%*s%s", before, "", tail), &text, &number));
        cr_assert_str_eq(text, "a\n\"\u00E9\u6F22\U0001F680\u00E9/");
        cr_assert_eq(number, -1.25);
    }
}

Test(json_scanner, damage_is_named_with_its_place)
{
    const char *const cases[][2] = {
        {"{\"a\": [1,\n  2,]}", "line 2, column 5: a value is expected"},
        {"{\"a\": 1,}", "a key is expected"},
        {"{\"a\" 1}", "a colon is expected"},
        {"[1 2]", "a comma or a closing bracket"},
        {"[1}", "a comma or a closing bracket"},
        {"[\"a", "ends too soon"},
        {"[\"a\nb\"]", "not closed"},
        {"[\"\xE9\"]", "not UTF-8"},
        {"[\"\\u0000\"]", "no character"},
        {"[\"\\ud83d\"]", "no character"},
        {"[\"\\x\"]", "no character"},
        {"[01]", "a value"},
        {"[1.]", "a value"},
        {"[1e]", "a value"},
        {"[1e999]", "a value"},
        {"[NaN]", "a value"},
        {"[truth]", "a value"},
        {"{} {}", "the end of the file is expected"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        assert_contains(scan(cases[i][0], NULL, NULL), cases[i][1]);
}
