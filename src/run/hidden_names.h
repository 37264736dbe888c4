/* Finds a run's hosts and cards within the names that a program gave, for redaction. */
#pragma once

#include "base/arena.h"

/* Zeroed but for its arena, it is empty. */
struct rf_hidden_names {
    struct rf_arena *arena;
    struct rf_hidden_name *table;
    size_t longest;
};

void rf_hidden_names_free(struct rf_hidden_names *names);

void rf_hidden_names_add(struct rf_hidden_names *names, const char *name, const char *alias);

/* Puts aliases for those that stand as whole words in *text, in any case. *text may be NULL. In the
 * names of code, a host that is called by a plain word, as `triton`, is no host. */
void rf_hidden_names_replace(const struct rf_hidden_names *names, const char **text,
                             bool names_code);
