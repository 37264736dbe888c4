/* Shortens a set of names so that no two of them look the same. */
#pragma once

#include "base/arena.h"
#include "render/user_text.h"

enum { RF_WIDEST_NAME = 127 };

/* Zeroed, it is empty. Without memory, names are shortened as if each were alone. */
struct rf_names {
    struct rf_arena arena;
    struct rf_listed_name *listed;
    struct rf_name_look *looks;
    bool is_ready[RF_WIDEST_NAME + 1]; /* for each width that has been asked for */
};

/* The text must outlive the set. All come before the first is shown. */
void rf_names_add(struct rf_names *names, const char *name);

/* As rf_name_shorten. Where that would make twins, each ends in a word that parts it from the
 * others, as " [double]", or failing that in a digest of its whole name, as " #3fa0". */
struct rf_shown rf_names_show(struct rf_names *names, const char *name, size_t most_characters);

void rf_names_free(struct rf_names *names);
