#include "text/units.h"

#include "text/words.h"

/* "m" is milli before a time and mega before the rest, so letter case does not matter. */
static const struct {
    const char *names;
    int exponent;
} prefixes[] = {
    {"|n|nano|", -9},
    {"|u|micro|\u00B5|\u03BC|\u039C|", -6},
    {"|m|milli|", -3},
    {"|k|kilo|thousand|thousands|", 3},
    {"|m|mega|million|millions|", 6},
    {"|g|giga|", 9},
    {"|t|tera|", 12},
    {"|p|peta|", 15},
    {"|e|exa|", 18},
};

enum { BARE = 1, SMALL = 2, LARGE = 4, BINARY = 8 };

static const struct noun {
    const char *names;
    int forms; /* the prefixes that it takes */
    struct rf_unit_word unit;
} nouns[] = {
    {"|s|sec|secs|second|seconds|", BARE | SMALL, {RF_UNIT_SECOND, .factor = 1}},
    {"|min|mins|minutes|", BARE, {RF_UNIT_SECOND, .factor = 60}},
    {"|h|hr|hrs|hours|", BARE, {RF_UNIT_SECOND, .factor = 3600}},
    {"|days|", BARE, {RF_UNIT_SECOND, .factor = 86400}},
    {"|op|flop|", BARE | LARGE, {RF_UNIT_OP, .factor = 1}},
    {"|ops|flops|", BARE | LARGE, {RF_UNIT_OP, .factor = 1, .may_be_rate = true}},
    {"|tf|tfs|", BARE, {RF_UNIT_OP, 12, 1, .is_rate = true}},
    {"|pf|", BARE, {RF_UNIT_OP, 15, 1, .is_rate = true}},
    {"|b|byte|bytes|", BARE | LARGE, {RF_UNIT_BYTE, .factor = 1}},
    {"|ib|", LARGE | BINARY, {RF_UNIT_BYTE, .factor = 1}},
    {"|bit|bits|", LARGE, {RF_UNIT_BYTE, .factor = 0.125}},
    {"|bps|", LARGE, {RF_UNIT_BYTE, .factor = 1, .is_rate = true}},
    {"|tokens|token|tok|toks|tk|", BARE, {RF_UNIT_TOKEN, .factor = 1}},
    {"|tps|tokenspersec|tokenspersecond|", BARE, {RF_UNIT_TOKEN, .factor = 1, .is_rate = true}},
    {"|samples|sample|img|imgs|images|image|sent|sentences|seq|seqs|sequences|queries|requests|req|"
     "it|steps|",
     BARE,
     {RF_UNIT_SAMPLE, .factor = 1}},
    {"|qps|fps|", BARE, {RF_UNIT_SAMPLE, .factor = 1, .is_rate = true}},
    {"|w|watt|watts|", BARE, {RF_UNIT_WATT, .factor = 1}},
    {"|kw|", BARE, {RF_UNIT_WATT, .exponent = 3, .factor = 1}},
    {"|hz|cycle|inst|sector|%|register|thread|block|", BARE | LARGE, {RF_UNIT_EVENT, .factor = 1}},
};

/* `exponent` is that of the prefix before it. */
static struct rf_unit_word of_noun(const char *text, int exponent)
{
    const int form = exponent < 0 ? SMALL : exponent > 0 ? LARGE : BARE;
    /* The "e" of "2.5e" is what is left of an exponent. */
    if (!*text && form != SMALL && exponent < 18)
        return (struct rf_unit_word){RF_UNIT_ONE, .exponent = exponent, .factor = 1};
    for (const struct noun *noun = nouns; noun < nouns + RF_COUNT(nouns); noun++) {
        if (!(noun->forms & form) || !rf_is_listed(noun->names, text))
            continue;
        struct rf_unit_word unit = noun->unit;
        if (noun->forms & BINARY)
            unit.factor = ldexp(1, 10 * exponent / 3);
        else
            unit.exponent += exponent;
        unit.may_be_rate &= form == LARGE && !strstr(text, "OPs");
        return unit;
    }
    return (struct rf_unit_word){RF_NO_UNIT, .factor = 1};
}

struct rf_unit_word rf_unit_word(const char *text, size_t length)
{
    char word[RF_WORD_BYTES] = "";
    memcpy(word, text, length < sizeof word ? length : sizeof word - 1);
    struct rf_unit_word unit = of_noun(word, 0);
    for (size_t i = 0; i < RF_COUNT(prefixes); i++) {
        for (const char *name = prefixes[i].names + 1; *name && !unit.base;) {
            const size_t bytes = strcspn(name, "|");
            if ((*word | ' ') == (*name | ' ') && strncasecmp(word, name, bytes) == 0)
                unit = of_noun(word + bytes, prefixes[i].exponent);
            name += bytes + 1;
        }
    }
    return unit;
}

static bool is_power_of_ten(struct rf_unit_word unit)
{
    return unit.base && unit.factor == 1 && (unit.base != RF_UNIT_ONE || unit.exponent == 0);
}

bool rf_unit_is_time(const char *unit)
{
    const struct rf_unit_word word = rf_unit_word(unit, strlen(unit));
    return word.base == RF_UNIT_SECOND && is_power_of_ten(word);
}

bool rf_unit_exponent(const char *unit, int *exponent)
{
    const size_t length = strcspn(unit, "/");
    const char *rest = unit + length + (unit[length] == '/');
    const struct rf_unit_word above = rf_unit_word(unit, length);
    const struct rf_unit_word below = rf_unit_word(rest, strlen(rest));
    *exponent = above.exponent - below.exponent;
    return is_power_of_ten(above) && is_power_of_ten(below);
}

struct rf_phrase rf_seconds_phrase(double seconds)
{
    static const char *const names[] = {"s", "ms", "us"};
    size_t unit = 0;
    for (; unit + 1 < RF_COUNT(names) && fabs(seconds) < 0.9995; unit++)
        seconds *= 1000;
    return rf_phrase(fabs(seconds) < 100 ? "%.3g %s" : "%.0f %s", seconds, names[unit]);
}
