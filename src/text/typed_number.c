#include "text/typed_number.h"

double rf_typed_value(const char *text, const struct rf_interval *range)
{
    static const char suffixes[] = RF_COUNT_SUFFIXES;
    char *end;
    double value = strtod(text, &end);
    if (end == text || strpbrk(text, "xX")) /* strtod takes hexadecimal too */
        return RF_UNKNOWN;
    const char *suffix = *end && !range->is_percentage ? strchr(suffixes, *end) : NULL;
    if (suffix && range->most > INT32_MAX && !strpbrk(text, "eE")) {
        /* It becomes an exponent, so that 6.7B is exactly whole. */
        const int exponent = 3 * (int)(suffix - suffixes + 1);
        value = strtod(rf_phrase("%.*se%d", (int)(end++ - text), text, exponent).text, NULL);
    }
    end += range->is_percentage && *end == '%';
    return end[strspn(end, " ")] ? RF_UNKNOWN : value;
}

enum rf_status rf_typed_number(const char *what, const char *text, size_t length,
                               const struct rf_interval *range, double *out, struct rf_error *err)
{
    const struct rf_phrase own = rf_phrase("%.*s", (int)length, text);
    const bool is_word = range->word && strcmp(own.text, range->word) == 0;
    *out = is_word ? range->least - 1 : rf_typed_value(own.text, range);
    if (is_word || (length < sizeof own.text && *out >= range->least && *out <= range->most &&
                    (!range->is_whole || *out == floor(*out))))
        return RF_OK;
    if (range->refusal)
        return RF_FAIL(err, RF_ERR_INPUT, "%s%s not '%s'", what, range->refusal, own.text);
    return RF_FAIL(err, RF_ERR_INPUT, "%s must be a %snumber from %.10g to %.10g, not '%s'", what,
                   range->is_whole ? "whole " : "", range->least, range->most, own.text);
}
