#include "claims/figure.h"

#include "text/units.h"

static const char digits[] = "0123456789";

static struct rf_unit_word unit_word(const struct rf_words *words, size_t at)
{
    return at < words->count ? rf_unit_word(words->at[at], strlen(words->at[at]))
                             : (struct rf_unit_word){0};
}

/* How many words from `at` say "per X", or "/X" with its stroke gone; 0 if they do not. */
static size_t per(const struct rf_words *words, size_t at, const char *list)
{
    const size_t skipped = strcmp(rf_word(words, at), "per") == 0;
    return rf_is_listed(list, rf_word(words, at + skipped)) ? skipped + 1 : 0;
}

static struct rf_unit unit_at(const struct rf_words *words, size_t at)
{
    static const char seconds[] = "|s|sec|secs|second|seconds|";
    const struct rf_unit_word unit = unit_word(words, at);
    const double scale = unit.factor * pow(10, unit.exponent);
    const char *word = rf_word(words, at);
    /* "tokens/GPU/s" is as common as "tokens/s/GPU". */
    const bool is_of_items = unit.base == RF_UNIT_TOKEN || unit.base == RF_UNIT_SAMPLE;
    size_t next = at + 1 + (is_of_items ? per(words, at + 1, "|gpu|device|card|chip|user|") : 0);
    const bool is_rate = unit.is_rate || per(words, next, seconds) > 0;
    next += per(words, next, seconds);

    if (unit.base == RF_UNIT_SECOND || unit.base == RF_UNIT_WATT)
        return (struct rf_unit){unit.base == RF_UNIT_WATT ? RF_POWER : RF_DURATION, scale};
    if (is_of_items && is_rate)
        return (struct rf_unit){unit.base == RF_UNIT_TOKEN ? RF_TOKEN_RATE : RF_SAMPLE_RATE, scale};
    /* With no prefix, "FLOPS" and "bytes" only name the kind of figure. "Top" is a word. */
    if (unit.base == RF_UNIT_OP && scale > 1 && (is_rate || strcmp(word + 1, "op") != 0))
        return (struct rf_unit){
            per(words, next, "|w|watt|j|joule|") ? RF_OPS_PER_WATT : RF_OPS_RATE, scale};
    if (unit.base != RF_UNIT_BYTE || scale <= 1 || !is_rate)
        return (struct rf_unit){RF_NO_MEASURE, 1};
    const char *written = words->written[at];
    const bool is_of_bits = isupper((unsigned char)written[0]) && written[1] == 'b' &&
                            rf_is_listed("|b|bps|", word + 1);
    return (struct rf_unit){RF_BYTE_RATE, is_of_bits ? scale / 8 : scale};
}

/* Thousands and millions only: the "T" of "5 T tokens" and the "G" of "80 G" are sizes. */
static double multiplier_at(const struct rf_words *words, size_t at)
{
    const struct rf_unit_word unit = unit_word(words, at);
    return unit.base == RF_UNIT_ONE && unit.exponent <= 6 ? pow(10, unit.exponent) : 1;
}

struct rf_unit rf_unit_in(const char *text)
{
    struct rf_words words;
    rf_words_split(text, &words);
    struct rf_unit weakest = {strchr(text, '%') ? RF_SHARE : RF_NO_MEASURE,
                              strchr(text, '%') ? 0.01 : 1};
    for (size_t at = 0; at < words.count; at++) {
        struct rf_unit unit = unit_at(&words, at);
        if (unit.measure != RF_NO_MEASURE && unit.measure < RF_DURATION) {
            for (size_t i = 0; i < words.count && unit.measure >= RF_TOKEN_RATE; i++)
                unit.scale *= multiplier_at(&words, i);
            return unit;
        }
        /* "Min" begins a title as a minimum, and ends it as minutes. */
        if (unit.measure != RF_NO_MEASURE &&
            (at > 0 || words.count == 1 || strcmp(words.at[0], "ms") == 0))
            weakest = unit;
    }
    return weakest;
}

struct rf_phrase rf_unit_name(struct rf_unit unit, const char *precision)
{
    static const char *const names[RF_MEASURE_COUNT] = {
        "", "OP/s", "B/s", "OP/s/W", "tokens/s", "samples/s", "s", "", "W"};
    static const struct {
        double scale;
        const char *text;
    } scales[] = {{1, ""},    {1e-9, "n"}, {1e-6, "u"}, {1e-3, "m"}, {1e3, "k"},
                  {1e6, "M"}, {1e9, "G"},  {1e12, "T"}, {1e15, "P"}, {0x1p30, "Gi"}};
    const bool is_float = names[unit.measure][0] == 'O' && !(precision && precision[0] == 'i');
    if (unit.measure == RF_SHARE || (unit.measure == RF_DURATION && unit.scale == 60))
        return rf_phrase("%s", unit.scale == 60 ? "min" : unit.scale < 1 ? "%" : "");
    for (size_t i = 0; i < RF_COUNT(scales); i++)
        if (scales[i].scale == unit.scale)
            return rf_phrase("%s%s%s", scales[i].text, is_float ? "FL" : "", names[unit.measure]);
    return rf_phrase("x %g %s", unit.scale, names[unit.measure]);
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* The length of the space at `text` if it only groups digits, as in "1 979"; else 0. */
static size_t grouping_bytes(const char *text)
{
    const size_t bytes = rf_grouping_space_bytes(text);
    return strspn(text + bytes, digits) == 3 ? bytes : 0;
}

static size_t mantissa_bytes(const char *text)
{
    size_t length = 0;
    for (bool may_group = strspn(text, digits) <= 3;;) {
        length += strspn(text + length, digits);
        const bool is_mark =
            text[length] && strchr(".,", text[length]) && is_digit(text[length + 1]);
        may_group &= !is_mark;
        const size_t between = is_mark ? 1 : may_group ? grouping_bytes(text + length) : 0;
        if (between == 0)
            return length;
        length += between;
    }
}

static size_t exponent_bytes(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return 0;
    const size_t sign = text[1] == '+' || text[1] == '-';
    return is_digit(text[1 + sign]) ? 1 + sign + strspn(text + 1 + sign, digits) : 0;
}

/* The last digit's worth is what changing it by one changes. */
static bool read_number(struct rf_decimal *decimal, struct rf_cell cell, size_t mantissa,
                        size_t length, struct rf_figure *out)
{
    char number[64];
    double neighbour;
    if (length >= sizeof number)
        return false;
    RF_FORMAT(number, "%.*s", (int)length, cell.text);
    cell.text = number;
    if (!rf_decimal_read(decimal, cell, 0, &out->value))
        return false;
    number[mantissa - 1] = (char)(number[mantissa - 1] == '9' ? '8' : number[mantissa - 1] + 1);
    const bool is_read = rf_decimal_read(decimal, cell, 0, &neighbour);
    out->step = fabs(neighbour - out->value);
    return is_read;
}

/* False if letters follow that are no unit, as in "70B". */
static bool read_unit(const char *text, struct rf_figure *figure)
{
    struct rf_words words;
    char near[48];
    RF_FORMAT(near, "%.*s", (int)sizeof near, text + strspn(text, " *+"));
    rf_words_split(isalpha((unsigned char)*near) ? near : "", &words);
    const double multiplier = multiplier_at(&words, 0);
    struct rf_unit unit =
        *near == '%' ? (struct rf_unit){RF_SHARE, 0.01} : unit_at(&words, multiplier > 1);
    unit.scale *= multiplier;
    rf_figure_set_unit(figure, unit);
    return unit.measure != RF_NO_MEASURE || multiplier > 1 || !isalpha((unsigned char)*text);
}

static const char *next_number(const char *start, const char *at)
{
    for (; *at; at++) {
        const unsigned char before = at > start ? (unsigned char)at[-1] : ' ';
        const bool is_hyphenated =
            before == '-' && at > start + 1 && isalpha((unsigned char)at[-2]);
        if ((is_digit(*at) || (*at == '.' && is_digit(at[1]))) && !isalnum(before) &&
            before != '.' && before != '_' && !is_hyphenated)
            return at;
    }
    return NULL;
}

/* The length of the "-1500" or " to 1500" after a number, with the unit between them; else 0. */
static size_t range_bytes(const char *text, bool has_unit)
{
    const char *at = text + (has_unit ? strspn(text, " ") : 0);
    while (isalpha((unsigned char)*at) || *at == '/')
        at++;
    const int mark = !strncmp(at, " to ", 4) ? 4 : !strncmp(at, "\u2013", 3) ? 3 : *at == '-';
    return mark && is_digit(at[mark]) ? (size_t)(at + mark - text) + mantissa_bytes(at + mark) : 0;
}

const char *rf_figure_next(struct rf_decimal *decimal, struct rf_cell cell, struct rf_figure *out)
{
    const char *start = cell.text;
    for (const char *at = start; (at = next_number(start, at));) {
        const size_t mantissa = mantissa_bytes(at);
        size_t length = mantissa + exponent_bytes(at + mantissa);
        *out = (struct rf_figure){0};
        cell.text = at;
        if (read_number(decimal, cell, mantissa, length, out) && read_unit(at + length, out)) {
            const size_t range = range_bytes(at + length, out->measure);
            length += range;
            out->is_range = range > 0 && (out->measure || read_unit(at + length, out));
            const bool is_negative =
                at > start && at[-1] == '-' && (at == start + 1 || at[-2] == ' ');
            out->value *= is_negative ? -1 : 1;
            const char *end = at + length + (out->measure ? strspn(at + length, " ") : 0);
            while (out->measure && end < at + sizeof out->text && !strchr(" ,;|*()", *end))
                end++;
            RF_FORMAT(out->text, "%.*s", (int)(end - at), at);
            return at + length;
        }
        at += length;
    }
    return NULL;
}

struct rf_figure rf_figure_peek(const char *text)
{
    struct rf_figure figure;
    return rf_figure_next(&(struct rf_decimal){0}, (struct rf_cell){text, "", 0}, &figure)
               ? figure
               : (struct rf_figure){0};
}

bool rf_text_is_figure(const char *text)
{
    const struct rf_figure figure = rf_figure_peek(text);
    if (!figure.text[0])
        return false;
    char before[RF_JOINED_BYTES];
    rf_text_simplify(rf_phrase("%.*s", (int)(strstr(text, figure.text) - text), text).text, before);
    return !before[0] || rf_is_listed("|upto|about|approx|ca|over|nearly|", before);
}

void rf_figure_set_unit(struct rf_figure *figure, struct rf_unit unit)
{
    figure->measure = unit.measure;
    figure->value *= unit.scale;
    figure->step *= unit.scale;
}

bool rf_figure_matches(const struct rf_figure *figure, double exact)
{
    const double rounding = 1 + 1e-6;
    return fabs(figure->value - exact) <= rounding * figure->step / 2;
}

double rf_figure_least(const struct rf_figure *figure)
{
    return figure->value - figure->step / 2;
}

bool rf_is_a_rate(enum rf_measure measure)
{
    return measure != RF_NO_MEASURE && measure < RF_DURATION;
}
