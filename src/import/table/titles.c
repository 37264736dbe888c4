#include "import/table/titles.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "text/numbers.h"
#include "text/words.h"

enum { MAX_WORDS = 12, WORD_BYTES = 24, PHRASE_BYTES = 128 };

/* Without the unit and the words of `bases`. Lists start and end with a bar. */
static const struct {
    enum rf_title_role role;
    bool is_vague;
    const char *phrases;
} roles[] = {
    {RF_ROLE_KERNEL, false, "|kernel|kernels|kernel name|"},
    {RF_ROLE_KERNEL, true, "|name|function|op|operation|operator|op name|layer|benchmark|"},
    {RF_ROLE_SECONDS, false,
     "|time|duration|latency|runtime|run time|elapsed|elapsed time|kernel time|gpu time|"
     "cuda time|exec time|execution time|"},
    {RF_ROLE_OPS, false, "|ops|operations|work|op count|flop count|"},
    {RF_ROLE_BYTES, false,
     "|dram|hbm|traffic|moved|dram traffic|hbm traffic|memory traffic|data moved|transferred|"},
    {RF_ROLE_PRECISION, false, "|precision|prec|dtype|data type|datatype|"},
    {RF_ROLE_PRECISION, true, "|type|format|path|"},
    {RF_ROLE_UNIT, false, "|unit|"},
    {RF_ROLE_SPARSITY, false, "|sparsity|"},
    {RF_ROLE_LAUNCHES, false, "|launches|calls|invocations|instances|launch count|num calls|"},
    {RF_ROLE_SHAPE, true, "|shape|gemm shape|mnk|mxnxk|m n k|"},
    {RF_ROLE_CARD, false, "|gpu|card|device|"},
};

static const char *const bases[] = {
    [RF_BASIS_TOTAL] = "|total|sum|",
    [RF_BASIS_PER_LAUNCH] = "|avg|average|mean|median|per|launch|call|each|",
};

static bool prefixed_scale(enum rf_title_role role, const char *unit, struct rf_scale *out)
{
    static const char prefixes[] = "kmgtp";
    const char *nouns = role == RF_ROLE_OPS ? "|op|ops|flop|flops|" : "|b|byte|bytes|";
    if (rf_is_listed(nouns, unit))
        return true;
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (!prefix)
        return false;
    const int power = (int)(prefix - prefixes) + 1;
    if (role == RF_ROLE_BYTES && strcasecmp(unit + 1, "iB") == 0) {
        out->factor = ldexp(1, 10 * power);
        return true;
    }
    out->exponent = 3 * power;
    out->is_only_prefix = !unit[1];
    /* "GFLOPs" counts operations, while "GFLOPS" and "gflops" as often mean a rate. */
    const bool may_be_rate = role == RF_ROLE_OPS && rf_is_listed("|ops|flops|", unit + 1) &&
                             strcmp(unit + 1, "FLOPs") != 0 && strcmp(unit + 1, "OPs") != 0;
    return out->is_only_prefix || (rf_is_listed(nouns, unit + 1) && !may_be_rate);
}

bool rf_own_unit_scale(enum rf_title_role role, const char *unit, struct rf_scale *out)
{
    *out = (struct rf_scale){.factor = 1};
    if (role != RF_ROLE_SECONDS)
        return prefixed_scale(role, unit, out);
    if (!rf_is_listed("|min|minutes|", unit))
        return rf_unit_is_time(unit) && rf_unit_exponent(unit, &out->exponent);
    out->factor = 60;
    return true;
}

/* The role of a word that is a whole unit, as "ms", "GB" or "TFLOP". */
static enum rf_title_role role_of_unit(const char *word, bool *is_vague)
{
    struct rf_scale scale;
    for (int role = 0; role < RF_AMOUNT_ROLES; role++)
        if (rf_own_unit_scale(role, word, &scale) && !scale.is_only_prefix &&
            !rf_is_listed("|min|op|", word))
            return role;
    *is_vague = *word && strchr("kmgtpKMGTP", *word) && rf_is_listed("|ops|flops|", word + 1);
    return *is_vague ? RF_ROLE_OPS : RF_NO_ROLE;
}

static void find_role(const char *phrase, struct rf_own_title *title)
{
    for (size_t i = 0; i < RF_COUNT(roles); i++) {
        if (rf_is_listed(roles[i].phrases, phrase)) {
            title->role = roles[i].role;
            title->is_vague = roles[i].is_vague;
        }
    }
}

static size_t split_words(const char *text, char words[MAX_WORDS][WORD_BYTES])
{
    static const char separators[] = " _-:*`#()[]/,.";
    size_t count = 0;
    for (text += strspn(text, separators); *text && count < MAX_WORDS;
         text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);
        rf_format(words[count++], WORD_BYTES, "%.*s", (int)length, text);
        text += length;
    }
    return count;
}

/* "GB/s", "ops_per_s" and "FLOP/byte" are no amounts, while "time / ms" and "ms/call" are. */
static bool is_ratio(const char *text, char words[MAX_WORDS][WORD_BYTES], size_t count)
{
    for (size_t i = 0; i + 1 < count; i++)
        if (strcasecmp(words[i], "per") == 0 && !rf_is_listed("|launch|call|", words[i + 1]))
            return true;
    const char *slash = strchr(text, '/');
    return slash && slash > text && slash[-1] != ' ' && !strcasestr(slash, "call") &&
           !strcasestr(slash, "launch");
}

struct rf_own_title rf_own_title_parse(const char *text)
{
    struct rf_own_title title = {.role = RF_NO_ROLE};
    rf_format(title.text, sizeof title.text, "%s", text);
    char words[MAX_WORDS][WORD_BYTES];
    const size_t count = split_words(text, words);
    char phrase[PHRASE_BYTES] = "";
    for (size_t i = 0; i < count; i++)
        rf_append(phrase, sizeof phrase, " ", words[i]);
    find_role(phrase, &title);
    /* "B" and "S" alone are batch and sequence more often than bytes and seconds. */
    if (title.role != RF_NO_ROLE || strlen(phrase) < 2 || is_ratio(text, words, count))
        return title;

    enum rf_title_role unit_role = RF_NO_ROLE;
    bool may_be_rate = false;
    phrase[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        bool is_vague = false;
        const enum rf_title_role role = role_of_unit(words[i], &is_vague);
        const bool is_prefix = i > 0 && i + 1 == count && rf_is_listed("|k|m|g|t|", words[i]);
        if (rf_is_listed(bases[RF_BASIS_TOTAL], words[i])) {
            title.basis = RF_BASIS_TOTAL;
        } else if (rf_is_listed(bases[RF_BASIS_PER_LAUNCH], words[i])) {
            title.basis = RF_BASIS_PER_LAUNCH;
        } else if (role != RF_NO_ROLE && (unit_role == RF_NO_ROLE || unit_role == role)) {
            /* Of "bytes (GB)" and "GB (bytes)" alike, the prefixed one is the unit. */
            if (!title.unit[0] || !rf_is_listed("|ops|flop|flops|b|byte|bytes|", words[i]))
                rf_format(title.unit, sizeof title.unit, "%s", words[i]);
            unit_role = role;
            may_be_rate |= is_vague;
        } else if (is_prefix) {
            rf_format(title.unit, sizeof title.unit, "%s", words[i]);
        } else if (!rf_is_listed("|in|of|", words[i])) {
            rf_append(phrase, sizeof phrase, " ", words[i]);
        }
    }
    find_role(phrase, &title);
    if (!phrase[0] || (unit_role == RF_ROLE_BYTES && rf_is_listed("|memory|mem|data|", phrase) &&
                       strcasecmp(title.unit, "bytes") == 0))
        title.role = unit_role;
    const bool is_amount = title.role != RF_NO_ROLE && (int)title.role < RF_AMOUNT_ROLES;
    if (!(is_amount && (unit_role == RF_NO_ROLE || unit_role == title.role)) &&
        !(title.role == RF_ROLE_LAUNCHES && !title.unit[0]))
        title.role = RF_NO_ROLE;
    title.is_vague |= may_be_rate;
    return title;
}
