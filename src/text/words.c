#include "text/words.h"

#include <ctype.h>
#include <string.h>

void rf_words_split(const char *text, struct rf_words *out)
{
    out->count = 0;
    while (*text && out->count < RF_MAX_WORDS) {
        char *word = out->at[out->count];
        size_t length = 0;
        for (; isalnum((unsigned char)*text); text++)
            if (length + 1 < RF_WORD_BYTES)
                word[length++] = (char)tolower((unsigned char)*text);
        word[length] = '\0';
        out->count += length > 0;
        text += length == 0;
    }
}

const char *rf_word(const struct rf_words *words, size_t index)
{
    return index < words->count ? words->at[index] : "";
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

/* Whether the item, which ends at a bar, is the words from `at`, joined. */
static bool begins_at(const struct rf_words *words, size_t at, const char *item)
{
    for (; at < words->count && *item != '|'; at++)
        for (const char *c = words->at[at]; *c; c++)
            if (*c != *item++)
                return false;
    return *item == '|';
}

bool rf_words_have(const struct rf_words *words, const char *list)
{
    for (const char *bar = list; bar[1]; bar = strchr(bar + 1, '|'))
        for (size_t at = 0; at < words->count; at++)
            if (begins_at(words, at, bar + 1))
                return true;
    return false;
}
