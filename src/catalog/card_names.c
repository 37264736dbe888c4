#include "catalog/card_names.h"

static const char digits[] = "0123456789";
static const char *const forms[] = {"sxm", "pcie", "nvl"};
static const char fillers[] =
    "|nvidia|intel|amd|geforce|tesla|instinct|gpu|gpus|accelerator|tensor|"
    "core|hbm2|hbm2e|hbm3|hbm3e|x|";

/* After an RTX card's name, these make it another card. */
static const char rtx_siblings[] = "|ti|super|d|laptop|mobile|max|";

/* Beside a GB200 or GB300, these make it a system of several. */
static const char *const systems[] = {"superchip", "nvl2", "nvl4", "nvl36", "nvl72"};

enum { MOST_FAMILY_WORDS = 4 };

bool rf_are_one_family(const struct rf_spec *a, const struct rf_spec *b)
{
    return strcmp(a->family, b->family) == 0;
}

bool rf_are_variants(const struct rf_spec *a, const struct rf_spec *b)
{
    return strcmp(a->id, b->id) != 0 &&
           (rf_are_one_family(a, b) || (a->chip[0] && strcmp(a->chip, b->chip) == 0));
}

static bool is_catalogued(const struct rf_cards *cards, const char *family)
{
    for (size_t i = 0; i < cards->count; i++)
        if (strcmp(cards->specs[i].family, family) == 0)
            return true;
    return false;
}

/* Such a heading must end the previous card's rows, although its own cannot be judged. */
static bool is_another_accelerator(const char *word, const char *next)
{
    const size_t letters = strcspn(word, digits);
    const size_t figures = strspn(word + letters, digits);
    char series[RF_WORD_BYTES];
    RF_FORMAT(series, "%.*s", (int)letters, word);
    if (rf_is_listed("|gaudi|tpu|tpuv|trainium|inferentia|rtx|gtx|radeon|ascend|", series))
        return !rf_is_listed("|software|driver|drivers|", next);
    return rf_is_listed("|a|b|h|l|gb|gh|mi|", series) && figures >= 2 && figures <= 4 &&
           strlen(word + letters + figures) <= 1;
}

/* The N of "8xh100" or "8x". Returns what follows. */
static const char *cut_count(const char *word, double *count)
{
    const size_t figures = strspn(word, digits);
    if (figures == 0 || word[figures] != 'x')
        return word;
    *count = (double)strtol(word, NULL, 10);
    return word + figures + 1;
}

/* The count in "eight H100" or "dual-A100"; else unknown. */
static double spelled_count(const struct rf_words *words, size_t at)
{
    static const char *const names[] = {"two",   "three", "four",    "five", "six",
                                        "seven", "eight", "sixteen", "dual", "quad"};
    static const double counts[] = {2, 3, 4, 5, 6, 7, 8, 16, 2, 4};
    const int i = rf_name_index(names, RF_COUNT(names), words->at[at]);
    return i >= 0 && strspn(words->written[at] + strlen(names[i]), " -") ? counts[i] : RF_UNKNOWN;
}

/* The word that makes a catalogued family's name another product's, or NULL. */
static const char *other_product(const char *family, const struct rf_words *words, size_t next)
{
    if (rf_is_rtx(family) && rf_is_listed(rtx_siblings, rf_word(words, next)))
        return rf_word(words, next);
    for (size_t i = 0; rf_is_listed("|gb200|gb300|", family) && i < RF_COUNT(systems); i++)
        if (rf_words_have(words, rf_phrase("|%s|", systems[i]).text))
            return systems[i];
    return NULL;
}

/* How many words from `at` name a family, which goes in `out`; 0 if they name none. */
static size_t take_family(const struct rf_cards *cards, const struct rf_words *words, size_t at,
                          char out[RF_JOINED_BYTES], double *count)
{
    const char *word = cut_count(rf_word(words, at), count);
    const char *next = rf_word(words, at + 1);
    /* "A-100" is a card, and "a 40% gain" and "2.5 GB, 300 W" are none. */
    const bool may_join = !rf_is_listed("|a|gb|", word) || rf_word_is_tied(words, at, '-');
    const size_t most = rf_is_rtx(word) ? MOST_FAMILY_WORDS : may_join ? 2 : 1;
    for (size_t length = most; *word && length > 0; length--) {
        char rest[RF_JOINED_BYTES];
        rf_words_join(words, at + 1, length - 1, rest);
        rf_format(out, RF_JOINED_BYTES, "%s%s", word, rest);
        if (at + length > words->count || !is_catalogued(cards, out))
            continue;
        const char *other = other_product(out, words, at + length);
        if (!other)
            return length;
        rf_append(out, RF_JOINED_BYTES, "", other);
        return length + (strcmp(other, rf_word(words, at + length)) == 0);
    }
    rf_format(out, RF_JOINED_BYTES, "%s", word);
    return is_another_accelerator(word, next) ? 1 : 0;
}

struct variant {
    const char *form;
    double gib;
};

/* How many words from `at` tell the variant; 0 if they do not. */
static size_t take_variant(const struct rf_words *words, size_t at, struct variant *variant)
{
    const char *word = rf_word(words, at);
    const bool is_split = strcmp(word, "pci") == 0;
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        const size_t length = strlen(forms[i]);
        if (strncmp(is_split ? "pcie" : word, forms[i], length) == 0 &&
            (is_split || !word[length] ||
             (isdigit((unsigned char)word[length]) && !word[length + 1]))) {
            variant->form = forms[i];
            return is_split && rf_is_listed("|e|express|", rf_word(words, at + 1)) ? 2 : 1;
        }
    }
    const char *suffix = word + strspn(word, digits);
    const size_t taken = *suffix ? 1 : 2;
    if (suffix == word || !rf_is_listed("|g|gb|gib|", *suffix ? suffix : rf_word(words, at + 1)) ||
        strcmp(rf_word(words, at + taken), "s") == 0)
        return 0;
    variant->gib = strtod(word, NULL);
    return taken;
}

bool rf_text_is_variant(const char *text)
{
    struct rf_words words;
    struct variant variant = {NULL, RF_UNKNOWN};
    rf_words_split(text, &words);
    size_t at = 0;
    for (size_t taken = 1; at < words.count && taken > 0; at += taken)
        taken = take_variant(&words, at, &variant);
    return variant.form && at >= words.count;
}

static bool has_form(const struct rf_spec *spec, const char *form)
{
    bool has_any = false;
    for (size_t i = 0; i < RF_COUNT(forms); i++)
        has_any |= strstr(spec->id, forms[i]) != NULL;
    return !form || !has_any || strstr(spec->id, form);
}

/* Where the text leaves a choice, it means the card with the family's name for an alias, or else
 * the SXM part with the most memory. */
static void choose(const struct rf_cards *cards, const char *family, struct variant variant,
                   struct rf_card_mention *mention)
{
    size_t fitting = 0;
    double best = -1;
    RF_EACH (spec, cards->specs, cards->count) {
        const double gib = spec->memory_bytes / 0x1p30;
        if (strcmp(spec->family, family) != 0 || !has_form(spec, variant.form) ||
            fabs(variant.gib / gib - 1) > 0.015)
            continue;
        fitting++;
        const double rank = gib + (rf_is_listed(spec->names, family) ? 2e6 : 0) +
                            (strstr(spec->id, "sxm") ? 1e6 : 0);
        if (rank > best) {
            best = rank;
            mention->spec = spec;
        }
    }
    mention->is_assumed = fitting > 1;
}

/* The catalogue's names need not follow the rules above: "NVIDIA GH200 480GB" has 96 GB, and the 40
 * of "a100-sxm-40" has no unit. Whole names only, since "H20" begins "H200". */
static void prefer_own_name(const struct rf_cards *cards, const char *text,
                            struct rf_card_mention *mention)
{
    char whole[RF_JOINED_BYTES];
    rf_name_simplify(text, whole);
    RF_EACH (spec, cards->specs, cards->count) {
        const bool is_whole = rf_is_listed(spec->names, whole);
        const char *id = mention->is_assumed && rf_are_one_family(spec, mention->spec)
                             ? strcasestr(text, spec->id)
                             : NULL;
        if (!is_whole && (!id || isalnum((unsigned char)id[strlen(spec->id)])))
            continue;
        mention->spec = spec;
        mention->is_assumed &= strcmp(spec->family, whole) == 0;
        mention->is_several = false;
        mention->is_all_of_it |= is_whole;
        if (!mention->text[0])
            RF_COPY(mention->text, whole);
    }
}

struct rf_card_mention rf_cards_mentioned(const struct rf_cards *cards, const char *text)
{
    struct rf_card_mention mention = {.count = RF_UNKNOWN, .is_all_of_it = true};
    struct variant variant = {NULL, RF_UNKNOWN};
    char family[RF_JOINED_BYTES] = "";
    double count = RF_UNKNOWN;
    struct rf_words words;
    rf_words_split(text, &words);
    for (size_t at = 0, taken; at < words.count; at += taken ? taken : 1) {
        char named[RF_JOINED_BYTES];
        const char *earlier_form = variant.form;
        if ((taken = take_family(cards, &words, at, named, &count))) {
            mention.is_several |= family[0] && strcmp(family, named) != 0;
            mention.count = rf_known_or(mention.count, count);
            RF_COPY(family, named);
        } else if ((taken = take_variant(&words, at, &variant))) {
            mention.is_several |= earlier_form && earlier_form != variant.form;
        } else if (*cut_count(words.at[at], &count) && !rf_is_listed(fillers, words.at[at])) {
            mention.is_all_of_it = false;
            count = spelled_count(&words, at);
        }
        for (size_t i = at; i < at + taken; i++)
            RF_APPEND(mention.text, " ", cut_count(words.at[i], &(double){0}));
    }
    if (!variant.form && strcmp(family, "h100") == 0 && rf_words_have(&words, "|hbm2e|"))
        variant.form = "pcie"; /* the others have HBM3 */
    if (!family[0])
        mention = (struct rf_card_mention){.count = RF_UNKNOWN};
    else if (!mention.is_several)
        choose(cards, family, variant, &mention);
    prefer_own_name(cards, text, &mention);
    return mention;
}

/* A board's name may give the family and the form, as "NVIDIA A100-PG509-200" gives the first, or
 * neither. "V100S" and "GV100" are other products than the V100. */
bool rf_board_may_be(const struct rf_cards *cards, const char *name, const struct rf_spec *spec)
{
    const struct rf_card_mention mention = rf_cards_mentioned(cards, name);
    if (!mention.text[0])
        return !strcasestr(name, spec->family);
    struct variant variant = {NULL, RF_UNKNOWN};
    struct rf_words words;
    rf_words_split(name, &words);
    for (size_t at = 0; at < words.count; at++)
        take_variant(&words, at, &variant);
    return mention.spec && rf_are_one_family(spec, mention.spec) && has_form(spec, variant.form);
}
