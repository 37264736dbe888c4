#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

#include "api/requests.h"
#include "rafter/run.h"

SUITE(locale);

/* A machine may have no locale installed, so this one is made: German numbers, and nothing else. */
static void use_decimal_commas(void)
{
    write_file("ascii", "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n"
                        "<U0000>..<U007F> /x00\nEND CHARMAP\n");
    write_file("numbers", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\n"
                          "grouping 3\nEND LC_NUMERIC\n");
    const struct ran made = shell("localedef -c -f ./ascii -i ./numbers ./commas");
    setenv("LOCPATH", ".", 1);
    cr_assert(setlocale(LC_NUMERIC, "commas"), "%s", made.err);
    unsetenv("LOCPATH");
    cr_assert_str_eq(text_of("%.1f", 0.5), "0,5");
}

Test(locale, every_command_gives_the_programs_bytes_and_leaves_the_locale_alone)
{
    const char *const formats[] = {"table", "csv", "json", "md", "html", "svg"};
    use_decimal_commas();
    for (const struct asked *a = every_request; a->command; a++) {
        enum rf_status status;
        struct rf_error err = {0};
        struct rf_request *request = run_request(*a, &status, &err);
        for (size_t i = 0; i < RF_COUNT(formats); i++) {
            const struct ran ran =
                shell("%s %s %s --format %s", RAFTER, a->command, a->words, formats[i]);
            char *text = written(request, formats[i]);
            cr_assert(strcmp(text, ran.out) == 0 || (!*ran.out && strstr(ran.err, text)),
                      "%s %s as %s", a->command, a->words, formats[i]);
            assert_contains(ran.err, status == RF_OK || !*ran.out ? "" : err.message);
            free(text);
        }
        rf_request_free(request);
    }
    cr_assert_str_eq(text_of("%.1f", 0.5), "0,5");
}

static void load_save_and_report(const char *path, const char *saved, const char *chart)
{
    struct rf_error err;
    struct rf_run *run;
    FILE *out = fopen(chart, "w");
    cr_assert(rf_run_load(path, &run, &err) == RF_OK && rf_run_save(run, saved, &err) == RF_OK &&
                  rf_run_report(run, "svg", out, &err) == RF_OK,
              "%s", err.message);
    fclose(out);
    rf_run_free(run);
}

static atomic_bool is_over;

/* localeconv fills one struct for all threads, so a library that trusts it would see commas. */
static void *ask_for_conventions(void *unused)
{
    while (!is_over)
        localeconv();
    return unused;
}

Test(locale, a_run_is_read_saved_and_drawn_alike_while_another_thread_uses_the_locale)
{
    load_save_and_report(FIXTURES "/runs-v1/bench-node.json", "plain.json", "plain.svg");
    use_decimal_commas();
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, ask_for_conventions, NULL), 0);
    load_save_and_report(FIXTURES "/runs-v1/bench-node.json", "commas.json", "commas.svg");
    is_over = true;
    pthread_join(other, NULL);
    assert_exit(shell("cmp plain.json commas.json && cmp plain.svg commas.svg"), 0);
}
