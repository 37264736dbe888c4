#include "text/words.h"

/* 0 if no letter or digit starts here. Unicode has a micro sign, and mu in both cases. */
static size_t letter_bytes(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return isalnum((unsigned char)*text) != 0;
    return rf_is_listed("|\u00B5|\u03BC|\u039C|", (char[]){text[0], text[1], '\0'}) ? 2 : 0;
}

void rf_words_split(const char *text, struct rf_words *out)
{
    out->count = 0;
    out->has_symbols = false;
    while (*text && out->count < RF_MAX_WORDS) {
        size_t length = 0;
        for (size_t bytes; (bytes = letter_bytes(text + length));)
            length += bytes;
        if (length == 0) {
            out->has_symbols |= !strchr(" _-:*`#()[]/,.", *text++);
            continue;
        }
        size_t kept = 0;
        for (; kept < length && kept + 1 < RF_WORD_BYTES; kept++)
            out->at[out->count][kept] = (char)tolower((unsigned char)text[kept]);
        out->at[out->count][kept] = '\0';
        out->written[out->count++] = text;
        text += length;
    }
}

const char *rf_word(const struct rf_words *words, size_t index)
{
    return index < words->count ? words->at[index] : "";
}

bool rf_word_is_tied(const struct rf_words *words, size_t index, char mark)
{
    return index + 1 < words->count && words->written[index + 1][-1] == mark &&
           words->written[index] + strlen(words->at[index]) + 1 == words->written[index + 1];
}

void rf_words_join(const struct rf_words *words, size_t first, size_t count,
                   char out[RF_JOINED_BYTES])
{
    size_t length = 0;
    for (size_t i = first; i < first + count; i++)
        for (const char *c = rf_word(words, i); *c && length + 1 < RF_JOINED_BYTES; c++)
            out[length++] = *c;
    out[length] = '\0';
}

void rf_text_simplify(const char *text, char out[RF_JOINED_BYTES])
{
    struct rf_words words;
    rf_words_split(text, &words);
    rf_words_join(&words, 0, words.count, out);
}

bool rf_is_listed(const char *list, const char *item)
{
    const size_t length = strlen(item);
    for (const char *bar = list; length > 0 && bar[1]; bar = strchr(bar + 1, '|'))
        if ((bar[1] | ' ') == (*item | ' ') && strcspn(bar + 1, "|") == length &&
            strncasecmp(bar + 1, item, length) == 0)
            return true;
    return false;
}

/* How many words from `first`, joined, are the item, which ends at a bar; or 0. */
static size_t words_in_item(const struct rf_words *words, size_t first, const char *item)
{
    size_t at = first;
    for (; at < words->count && *item != '|'; at++)
        for (const char *c = words->at[at]; *c; c++)
            if (*c != *item++)
                return 0;
    return *item == '|' ? at - first : 0;
}

size_t rf_words_listed_at(const struct rf_words *words, size_t first, const char *list)
{
    size_t most = 0;
    for (const char *bar = list; bar[1]; bar = strchr(bar + 1, '|')) {
        const size_t count = words_in_item(words, first, bar + 1);
        most = count > most ? count : most;
    }
    return most;
}

bool rf_words_have(const struct rf_words *words, const char *list)
{
    for (const char *bar = list; bar[1]; bar = strchr(bar + 1, '|'))
        for (size_t at = 0; at < words->count; at++)
            if (words_in_item(words, at, bar + 1) > 0)
                return true;
    return false;
}
