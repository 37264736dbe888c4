#include "base/input.h"
#include "support/support.h"

SUITE(input);

static FILE *open_text(void)
{
    FILE *stream;
    struct rf_error err;
    cr_assert_eq(rf_input_open("in", &stream, &err), RF_OK, "%s", err.message);
    return stream;
}

static const char *rest_of(FILE *stream)
{
    static char text[1 << 18];
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    return text;
}

Test(input, text_is_utf8_with_no_mark_and_no_nuls)
{
    const char *const cases[][2] = {
        {"\\357\\273\\277a\\302\\265", "a\u00B5"},
        {"\\377\\376a\\0\\265\\0", "a\u00B5"},
        {"\\376\\377\\0a\\0\\265", "a\u00B5"},
        {"a\\0\\265\\0", "a\u00B5"},
        {"a\\265 \\302\\265", "a\u00B5 \u00B5"},
        {"\\355\\260\\265", "\u00ED\u00B0\u00B5"}, /* half of a UTF-16 pair is no character */
        {"12345678\\342\\265", "12345678\u00E2\u00B5"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        shell("printf '%s' >in", cases[i][0]);
        FILE *stream = open_text();
        cr_assert_str_eq(rest_of(stream), cases[i][1], "case %zu", i);
        fclose(stream);
    }
}

/* A period of 11 bytes puts every kind of character across the ends of chunks, at each of its
 * bytes. */
Test(input, characters_survive_the_ends_of_chunks_and_any_place_can_be_sought)
{
    static const char saved[] = "a\U0001F600\xB5\u20AC\u00E9";
    static const char meant[] = "a\U0001F600\u00B5\u20AC\u00E9";
    enum { REPEATS = 20000 };
    static char wanted[REPEATS * sizeof meant];
    FILE *file = fopen("in", "w");
    for (char *end = wanted; end < wanted + REPEATS * strlen(meant); end = stpcpy(end, meant))
        fputs(saved, file);
    fclose(file);
    FILE *stream = open_text();
    const long places[] = {0, 200001, 7, 70000, 69999, (long)strlen(wanted), 0};
    for (size_t i = 0; i < RF_COUNT(places); i++) {
        cr_assert_eq(fseek(stream, places[i], SEEK_SET), 0);
        cr_assert_eq(rf_input_check_json_size(stream, &(struct rf_error){0}), RF_OK);
        cr_assert_eq(ftell(stream), places[i]);
        cr_assert(strcmp(rest_of(stream), wanted + places[i]) == 0, "from %ld", places[i]);
    }
    fclose(stream);
}

Test(input, json_with_a_stretch_of_nuls_is_damaged_though_it_would_parse_without)
{
    assert_refused(shell("sed 's/\\([0-9]\\)[0-9][0-9]\\([0-9]\\)/\\1\\x0\\x0\\2/' " FIXTURES
                         "/run-v1.json >in; " RAFTER " report in"),
                   2, "damaged JSON");
}

Test(input, an_argument_that_is_not_utf8_does_not_break_json)
{
    const struct ran ran = shell("cp " FIXTURES "/raw.csv \"$(printf 'a\\265')\"; " RAFTER
                                 " diff a* a* --format json");
    assert_exit(ran, 0);
    parse_json(ran.out);
    assert_contains(ran.out, "a\u00B5");
}

Test(input, every_byte_that_is_not_utf8_is_read_as_windows_1252)
{
    FILE *file = fopen("in", "w");
    for (int byte = 0x80; byte <= 0xFF; byte++)
        if (!strchr("\x81\x8D\x8F\x90\x9D", byte)) /* which it leaves undefined */
            fprintf(file, "%c ", byte);
    for (int i = 0; i < 40000; i++)
        fputc(0x80, file); /* whole chunks of what grows most */
    fclose(file);
    FILE *stream = open_text();
    cr_assert(strcmp(rest_of(stream), shell("iconv -f CP1252 -t UTF-8 in").out) == 0);
    fclose(stream);

    write_file("c.csv", "GPU;Precision;TFLOPS\nH100 SXM;BF16;1\222979\n");
    assert_contains(shell(RAFTER " claims c.csv").out, "1\u2019979");
}
