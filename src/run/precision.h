/* The number formats that rafter knows, and all that people call them. */
#pragma once

#include "text/words.h"

struct rf_precision {
    const char *name;
    int bits;              /* of an operand in memory */
    const char *spellings; /* these mean it wherever they stand */
    const char *nicknames; /* these have other meanings too, as "half" and "DP" have */
};

/* From the widest to the narrowest. A row with no name ends it. */
extern const struct rf_precision rf_precisions[];

/* The one that the words from `at` spell, or NULL. *length is how many they are. */
const struct rf_precision *rf_precision_at(const struct rf_words *words, size_t at,
                                           bool takes_nicknames, size_t *length);
