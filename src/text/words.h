/* People's text as lower-case runs of letters and digits, so that spelling and marks matter little.
 */
#ifndef RF_TEXT_WORDS_H
#define RF_TEXT_WORDS_H

#include "base/base.h"

enum { RF_MAX_WORDS = 96, RF_WORD_BYTES = 32, RF_JOINED_BYTES = 128 };

/* Words past the last, and letters past a word's end, are dropped. */
struct rf_words {
    char at[RF_MAX_WORDS][RF_WORD_BYTES];
    size_t count;
};

void rf_words_split(const char *text, struct rf_words *out);

/* "" past the end. */
const char *rf_word(const struct rf_words *words, size_t index);

/* `count` words from `first`, with nothing between them. */
void rf_words_join(const struct rf_words *words, size_t first, size_t count,
                   char out[RF_JOINED_BYTES]);

/* All of a text's words, joined: "Llama-3.1 8B" is "llama318b". */
void rf_text_simplify(const char *text, char out[RF_JOINED_BYTES]);

/* `list` is like "|one|two|". Letter case is ignored. */
bool rf_is_listed(const char *list, const char *item);

/* Whether the list, in lower case, has one of the words, or some neighbours joined. */
bool rf_words_have(const struct rf_words *words, const char *list);

#endif
