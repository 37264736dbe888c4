#include "claims/figure.h"

#include <ctype.h>
#include <string.h>

static const char digits[] = "0123456789";
static const char seconds[] = "|s|sec|secs|second|seconds|";

static const struct prefix {
    const char *letter;
    const char *word;
    double scale;
} prefixes[] = {{"g", "giga", 1e9},
                {"t", "tera", 1e12},
                {"p", "peta", 1e15},
                {"e", "exa", 1e18},
                {"m", "mega", 1e6}};

static const struct {
    const char *names;
    struct rf_unit unit;
    bool is_per_second; /* it must be followed by that */
} nouns[] = {
    {"|tokens|token|tok|toks|tk|", {RF_TOKEN_RATE, 1}, true},
    {"|tps|tokenspersec|tokenspersecond|", {RF_TOKEN_RATE, 1}, false},
    {"|samples|sample|img|imgs|images|image|sent|sentences|seq|seqs|sequences|queries|requests|req|"
     "it|steps|",
     {RF_SAMPLE_RATE, 1},
     true},
    {"|qps|fps|", {RF_SAMPLE_RATE, 1}, false},
    {"|us|usec|microseconds|", {RF_DURATION, 1e-6}, false},
    {"|ms|msec|milliseconds|", {RF_DURATION, 1e-3}, false},
    {seconds, {RF_DURATION, 1}, false},
    {"|min|mins|minutes|", {RF_DURATION, 60}, false},
    {"|h|hr|hrs|hours|", {RF_DURATION, 3600}, false},
    {"|days|", {RF_DURATION, 86400}, false},
    {"|w|watt|watts|", {RF_POWER, 1}, false},
    {"|kw|", {RF_POWER, 1e3}, false},
};

/* How many words from `at` say "per X", or "/X" with its stroke gone; 0 if they do not. */
static size_t per(const struct rf_words *words, size_t at, const char *list)
{
    const size_t skipped = strcmp(rf_word(words, at), "per") == 0;
    return rf_is_listed(list, rf_word(words, at + skipped)) ? skipped + 1 : 0;
}

static bool is_per_watt(const struct rf_words *words, size_t at)
{
    return per(words, at + per(words, at, seconds), "|w|watt|j|joule|") > 0;
}

static struct rf_unit prefixed_unit(const struct rf_words *words, size_t at, const char *text)
{
    const char *word = words->at[at];
    for (const struct prefix *p = prefixes; p < prefixes + RF_COUNT(prefixes); p++) {
        const bool is_spelt = strncmp(word, p->word, strlen(p->word)) == 0;
        if (word[0] != p->letter[0])
            continue;
        const char *noun = word + (is_spelt ? strlen(p->word) : 1);
        const bool is_rate = per(words, at + 1, seconds) > 0;
        if (rf_is_listed("|flops|flop|ops|", noun) || (is_rate && strcmp(noun, "op") == 0) ||
            rf_is_listed("|tf|pf|tfs|", word))
            return (struct rf_unit){is_per_watt(words, at + 1) ? RF_OPS_PER_WATT : RF_OPS_RATE,
                                    p->scale};
        const bool is_of_bits = strstr(text, (char[]){(char)toupper(word[0]), 'b', '\0'}) ||
                                strncmp(noun, "bit", 3) == 0;
        if (strcmp(noun, "bps") == 0 || (is_rate && rf_is_listed("|b|byte|bytes|bit|bits|", noun)))
            return (struct rf_unit){RF_BYTE_RATE,
                                    is_of_bits && !strstr(noun, "yte") ? p->scale / 8 : p->scale};
        if (is_rate && strcmp(noun, "ib") == 0)
            return (struct rf_unit){RF_BYTE_RATE, pow(1024, round(log10(p->scale) / 3))};
    }
    return (struct rf_unit){RF_NO_MEASURE, 1};
}

static struct rf_unit unit_at(const struct rf_words *words, size_t at, const char *text)
{
    if (at >= words->count)
        return (struct rf_unit){RF_NO_MEASURE, 1};
    for (size_t i = 0; i < RF_COUNT(nouns); i++) {
        /* "tokens/GPU/s" is as common as "tokens/s/GPU". */
        const size_t after = at + 1 + per(words, at + 1, "|gpu|device|card|chip|user|");
        if (rf_is_listed(nouns[i].names, words->at[at]) &&
            (!nouns[i].is_per_second || per(words, after, seconds)))
            return nouns[i].unit;
    }
    return prefixed_unit(words, at, text);
}

static double multiplier_of(const char *word)
{
    if (rf_is_listed("|k|thousand|thousands|", word))
        return 1e3;
    return rf_is_listed("|m|million|millions|", word) ? 1e6 : 1;
}

struct rf_unit rf_unit_in(const char *text)
{
    struct rf_words words;
    rf_words_split(text, &words);
    struct rf_unit weakest = {strchr(text, '%') ? RF_SHARE : RF_NO_MEASURE,
                              strchr(text, '%') ? 0.01 : 1};
    for (size_t at = 0; at < words.count; at++) {
        struct rf_unit unit = unit_at(&words, at, text);
        if (unit.measure != RF_NO_MEASURE && unit.measure < RF_DURATION) {
            for (size_t i = 0; i < words.count && unit.measure >= RF_TOKEN_RATE; i++)
                unit.scale *= multiplier_of(words.at[i]);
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
    } scales[] = {{1, ""},    {1e-6, "u"}, {1e-3, "m"}, {1e3, "k"},    {1e6, "M"},
                  {1e9, "G"}, {1e12, "T"}, {1e15, "P"}, {0x1p30, "Gi"}};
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
    static const char *const spaces[] = {" ", "'", "\u202F", "\u2009", "\u2019"};
    for (size_t i = 0; i < RF_COUNT(spaces); i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0 &&
            strspn(text + strlen(spaces[i]), digits) == 3)
            return strlen(spaces[i]);
    return 0;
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
    rf_format(number, sizeof number, "%.*s", (int)length, cell.text);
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
    rf_format(near, sizeof near, "%s", text + strspn(text, " *+"));
    rf_words_split(isalpha((unsigned char)*near) ? near : "", &words);
    const double multiplier = multiplier_of(rf_word(&words, 0));
    struct rf_unit unit =
        *near == '%' ? (struct rf_unit){RF_SHARE, 0.01} : unit_at(&words, multiplier > 1, near);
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

const char *rf_figure_next(struct rf_decimal *decimal, struct rf_cell cell, struct rf_figure *out)
{
    const char *start = cell.text;
    for (const char *at = start; (at = next_number(start, at));) {
        const size_t mantissa = mantissa_bytes(at);
        const size_t length = mantissa + exponent_bytes(at + mantissa);
        *out = (struct rf_figure){0};
        cell.text = at;
        if (read_number(decimal, cell, mantissa, length, out) && read_unit(at + length, out)) {
            const bool is_negative =
                at > start && at[-1] == '-' && (at == start + 1 || at[-2] == ' ');
            out->value *= is_negative ? -1 : 1;
            const size_t space = strspn(at + length, " ");
            const size_t unit =
                out->measure == RF_NO_MEASURE ? 0 : space + strcspn(at + length + space, " ,;|*()");
            rf_format(out->text, sizeof out->text, "%.*s", (int)(length + unit), at);
            return at + length;
        }
        at += length;
    }
    return NULL;
}

bool rf_text_is_figure(const char *text)
{
    struct rf_figure figure;
    struct rf_decimal ignored = {.assumed = RF_MARK_POINT};
    if (!rf_figure_next(&ignored, (struct rf_cell){text, "", 0}, &figure))
        return false;
    char before[RF_JOINED_BYTES];
    const char *number = strstr(text, figure.text);
    rf_format(before, sizeof before, "%.*s", number ? (int)(number - text) : 0, text);
    rf_text_simplify(before, before);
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

bool rf_text_is_gap(const char *text)
{
    struct rf_number number;
    return rf_number_parse(text, 0, &number, &(struct rf_notation){0}) &&
           !rf_is_known(number.value);
}
