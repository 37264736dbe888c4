/* People's text as lower-case runs of letters and digits, so that spelling and marks matter little.
 */
#pragma once

#include "base/base.h"

enum { RF_MAX_WORDS = 96, RF_WORD_BYTES = 32, RF_JOINED_BYTES = 128 };

/* Words past the last, and letters past a word's end, are dropped. A micro sign is a letter. */
struct rf_words {
    char at[RF_MAX_WORDS][RF_WORD_BYTES];
    const char *written[RF_MAX_WORDS]; /* where each starts in the text */
    size_t count;
    bool has_symbols; /* more than punctuation was dropped, as "%" or a letter of another script */
};

void rf_words_split(const char *text, struct rf_words *out);

/* "" past the end. */
const char *rf_word(const struct rf_words *words, size_t index);

/* Whether this mark is all that parts the word from the next, as in "A-100" and "4,096". */
bool rf_word_is_tied(const struct rf_words *words, size_t index, char mark);

/* `count` words from `first`, with nothing between them. */
void rf_words_join(const struct rf_words *words, size_t first, size_t count,
                   char out[RF_JOINED_BYTES]);

/* All of a text's words, joined: "Llama-3.1 8B" is "llama318b". */
void rf_text_simplify(const char *text, char out[RF_JOINED_BYTES]);

static inline bool rf_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* As strcmp, with NULL as "". */
static inline int rf_compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

/* `list` is like "|one|two|". Letter case is ignored. */
bool rf_is_listed(const char *list, const char *item);

/* The most words from `first` that, joined, are in the list, which is in lower case; or 0. */
size_t rf_words_listed_at(const struct rf_words *words, size_t first, const char *list);

/* Whether there are such words anywhere. */
bool rf_words_have(const struct rf_words *words, const char *list);
