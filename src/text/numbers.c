#include "text/numbers.h"

enum { MAX_DIGITS = 64, EXACT_DIGITS = 15, MAX_GROUPS = 16, GROUP_DIGITS = 3 };

/* A number as runs of digits and the marks between them. A space or an apostrophe is no mark:
 * it can only group. */
struct runs {
    const char *text;
    size_t digit_count;
    uint64_t integer; /* of all the digits, while they are few */
    size_t lengths[MAX_GROUPS];
    enum rf_mark mark_before[MAX_GROUPS];
    size_t count;
    int exponent;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static enum rf_mark mark_of(char c)
{
    if (c == '.')
        return RF_MARK_POINT;
    return c == ',' ? RF_MARK_COMMA : RF_MARK_NONE;
}

size_t rf_grouping_space_bytes(const char *text)
{
    static const char *const spaces[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    for (size_t i = 0; i < RF_COUNT(spaces); i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static bool scan_exponent(const char *text, int *exponent)
{
    char *end;
    const long value = strtol(text + 1, &end, 10);
    *exponent = (int)value;
    return end != text + 1 && !*end && value > -200 && value < 200;
}

static bool scan(const char *text, struct runs *runs)
{
    runs->text = text;
    size_t digits = 0;
    size_t count = 0;
    uint64_t integer = 0;
    for (;;) {
        const size_t first = digits;
        for (; is_digit(*text); text++, digits++)
            integer = 10 * integer + (uint64_t)(*text - '0');
        runs->lengths[count++] = digits - first;
        if (!*text || *text == 'e' || *text == 'E')
            break;
        const enum rf_mark mark = mark_of(*text);
        const size_t bytes = mark != RF_MARK_NONE ? 1 : rf_grouping_space_bytes(text);
        if (bytes == 0 || count == MAX_GROUPS)
            return false;
        runs->mark_before[count] = mark;
        text += bytes;
    }
    runs->count = count;
    runs->digit_count = digits;
    runs->integer = integer;
    runs->exponent = 0;
    return digits > 0 && digits <= MAX_DIGITS && (!*text || scan_exponent(text, &runs->exponent));
}

/* Whether the first `count` runs are one grouped integer. India groups by two, but for the end. */
static bool is_grouped(const struct runs *runs, size_t count)
{
    if (runs->lengths[0] == 0 || runs->lengths[0] > GROUP_DIGITS || runs->text[0] == '0')
        return false;
    for (size_t i = 1; i < count; i++) {
        const bool is_indian =
            runs->lengths[i] == 2 && i + 1 < count && runs->mark_before[i] == RF_MARK_COMMA;
        if (runs->mark_before[i] != runs->mark_before[1] ||
            (runs->lengths[i] != GROUP_DIGITS && !is_indian))
            return false;
    }
    return true;
}

/* How many of the digits follow a decimal mark, or -1 if the marks make no sense. */
static int classify(const struct runs *runs, enum rf_mark *doubt, struct rf_notation *notation)
{
    if (runs->count == 1)
        return 0;
    const size_t last = runs->count - 1;
    const enum rf_mark first_mark = runs->mark_before[1];
    const enum rf_mark last_mark = runs->mark_before[last];
    if (runs->exponent == 0 && is_grouped(runs, runs->count)) {
        if (runs->count == 2)
            *doubt = last_mark;
        else
            notation->seen_as_grouping[first_mark] = true;
        return 0;
    }
    if (last_mark == RF_MARK_NONE ||
        (last > 1 && (first_mark == last_mark || !is_grouped(runs, last))))
        return -1;
    notation->seen_as_decimal[last_mark] = true;
    if (last > 1)
        notation->seen_as_grouping[first_mark] = true;
    return (int)runs->lengths[last];
}

/* With no decimal mark left, strtod needs no locale, and the unit costs no rounding. */
static double value_of(const struct runs *runs, int exponent)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Both operands are exact, so one operation rounds as strtod would, and far faster. */
    if (runs->digit_count <= EXACT_DIGITS && abs(exponent) < (int)RF_COUNT(powers))
        return exponent < 0 ? (double)runs->integer / powers[-exponent]
                            : (double)runs->integer * powers[exponent];
    char plain[MAX_DIGITS + 16];
    size_t length = 0;
    for (const char *c = runs->text; length < runs->digit_count; c++)
        if (is_digit(*c))
            plain[length++] = *c;
    rf_format(plain + length, sizeof plain - length, "e%d", exponent);
    return strtod(plain, NULL);
}

bool rf_text_is_gap(const char *text)
{
    static const char *const no_value[] = {"",    "n/a",     "na", "#n/a",    "nan",    "-nan",
                                           "inf", "no data", "-",  "(!) n/a", "\u2013", "\u2014"};
    return rf_name_index(no_value, RF_COUNT(no_value), text) >= 0;
}

bool rf_number_parse(const char *text, int exponent, struct rf_number *out,
                     struct rf_notation *notation)
{
    *out = (struct rf_number){RF_UNKNOWN, RF_MARK_NONE};
    struct runs runs;
    if (!scan(text + (*text == '+'), &runs))
        return rf_text_is_gap(text);
    const int decimals = classify(&runs, &out->doubt, notation);
    if (decimals < 0)
        return false;
    out->value = value_of(&runs, runs.exponent + exponent - decimals);
    return isfinite(out->value);
}

double rf_whole_number(const char *text)
{
    struct rf_number number;
    struct rf_notation ignored = {0};
    if (!text || !is_digit(*text) || !rf_number_parse(text, 0, &number, &ignored))
        return RF_UNKNOWN;
    return number.value == floor(number.value) ? number.value : RF_UNKNOWN;
}

static bool shows_decimal(const struct rf_notation *notation, enum rf_mark mark)
{
    const enum rf_mark other = mark == RF_MARK_POINT ? RF_MARK_COMMA : RF_MARK_POINT;
    return notation->seen_as_decimal[mark] || notation->seen_as_grouping[other];
}

static bool shows_both_marks(const struct rf_notation *notation)
{
    if (notation->may_mix)
        return notation->seen_as_grouping[RF_MARK_POINT] &&
               notation->seen_as_grouping[RF_MARK_COMMA];
    return shows_decimal(notation, RF_MARK_POINT) && shows_decimal(notation, RF_MARK_COMMA);
}

enum rf_mark rf_notation_decimal_mark(const struct rf_notation *notation)
{
    if (shows_both_marks(notation))
        return RF_MARK_NONE;
    if (notation->seen_as_grouping[RF_MARK_COMMA])
        return RF_MARK_POINT;
    /* Nsight Compute prints some values with a point in every locale, so a comma tells more. */
    if (shows_decimal(notation, RF_MARK_COMMA))
        return RF_MARK_COMMA;
    return notation->seen_as_decimal[RF_MARK_POINT] ? RF_MARK_POINT : RF_MARK_NONE;
}

bool rf_decimal_read(struct rf_decimal *decimal, struct rf_cell cell, int exponent, double *out)
{
    struct rf_number number;
    if (!rf_number_parse(cell.text, exponent, &number, &decimal->notation))
        return false;
    char *first_doubt = decimal->first_doubt[number.doubt];
    if (number.doubt != RF_MARK_NONE && !first_doubt[0])
        rf_format(first_doubt, sizeof decimal->first_doubt[0], "line %ld: '%s' (%s)", cell.line,
                  cell.text, cell.title);
    if (number.doubt == (decimal->given ? decimal->given : RF_MARK_POINT))
        rf_number_parse(cell.text, exponent - GROUP_DIGITS, &number, &decimal->notation);
    *out = number.value;
    return true;
}

void rf_decimal_observe(struct rf_decimal *decimal, const char *text)
{
    enum { ENOUGH_CELLS = 1 << 20 };
    struct runs runs;
    enum rf_mark doubt;
    if (decimal->observed_cells++ < ENOUGH_CELLS && scan(text, &runs))
        classify(&runs, &doubt, &decimal->notation);
}

enum rf_status rf_decimal_settle(const struct rf_decimal *decimal, bool *needs_comma,
                                 struct rf_error *err)
{
    const enum rf_mark shown = rf_notation_decimal_mark(&decimal->notation);
    const bool has_both = shows_both_marks(&decimal->notation);
    *needs_comma = false;
    for (enum rf_mark mark = RF_MARK_POINT; mark < RF_MARK_COUNT; mark++) {
        if (decimal->given || !decimal->first_doubt[mark][0])
            continue;
        if (has_both ||
            (shown == RF_MARK_NONE && mark != decimal->presumed && !decimal->presumes_both))
            return RF_FAIL(err, RF_ERR_INPUT,
                           "%s reads two ways, and %s; give --decimal point or --decimal comma",
                           decimal->first_doubt[mark],
                           has_both ? "other cells use both decimal marks"
                                    : "no other cell shows the decimal mark");
        *needs_comma = shown == RF_MARK_COMMA;
    }
    return RF_OK;
}
