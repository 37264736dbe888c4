#include "support/answers.h"

#include <stdarg.h>

static struct ran ask(const char *command, const char *format, va_list arguments)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    return shell("%s %s %s --format json", RAFTER, command, text);
}

json_t *model_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct ran ran = ask("model", format, arguments);
    va_end(arguments);
    assert_exit(ran, 0);
    return parse_json(ran.out);
}

json_t *claims_of(const char *format, ...)
{
    static const char *const false_verdicts[] = {"sparse-only", "mislabelled", "impossible",
                                                 "not-reached"};
    va_list arguments;
    va_start(arguments, format);
    const struct ran ran = ask("claims", format, arguments);
    va_end(arguments);
    cr_assert_leq(ran.status, 1, "%s", ran.err);
    json_t *document = parse_json(ran.out);
    bool has_false = false;
    for (size_t i = 0; i < RF_COUNT(false_verdicts); i++)
        has_false |= find_row(document, "claims", "verdict", false_verdicts[i]) != NULL;
    const bool has_run = find_row(document, "facts", "label", "Run") != NULL;
    const bool has_confirmed = find_row(document, "claims", "verdict", "confirmed") != NULL;
    const bool has_other_card = strstr(ran.out, "WRONG CARD") != NULL;
    assert_exit(ran, has_false || (has_run && !has_confirmed) || has_other_card);
    return document;
}

const char *verdicts_in(const json_t *document)
{
    char list[4096] = "";
    const json_t *claims = json_object_get(document, "claims");
    for (size_t i = 0; i < json_array_size(claims); i++) {
        cr_assert(*text_in(json_array_get(claims, i), "reason"));
        rf_append(list, sizeof list, " ", text_in(json_array_get(claims, i), "verdict"));
    }
    return text_of("%s", list);
}

json_t *claim_at(const json_t *document, int line)
{
    const json_t *claims = json_object_get(document, "claims");
    for (size_t i = 0; i < json_array_size(claims); i++)
        if (number_in(json_array_get(claims, i), "line") == line)
            return json_array_get(claims, i);
    cr_assert_fail("no claim on line %d", line);
    return NULL;
}
