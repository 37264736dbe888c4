#include "run/hidden_names.h"

#include "base/base.h"
#include "base/hash_table.h"

enum { LONGEST_NAME = 255, LONGEST_ALIAS = 31 };

struct rf_hidden_name {
    UT_hash_handle hh;
    char alias[LONGEST_ALIAS + 1];
    bool is_plain_word;
};

void rf_hidden_names_free(struct rf_hidden_names *names)
{
    HASH_CLEAR(hh, names->table);
}

void rf_hidden_names_add(struct rf_hidden_names *names, const char *name, const char *alias)
{
    char key[LONGEST_NAME];
    size_t length = 0;
    bool is_plain_word = true;
    for (; name[length] && length < sizeof key; length++) {
        key[length] = (char)tolower((unsigned char)name[length]);
        is_plain_word &= isalpha((unsigned char)name[length]) != 0;
    }
    struct rf_hidden_name *added =
        length > 0 ? RF_ITEM_FOR(names->arena, names->table, key, length) : NULL;
    if (!added)
        return;
    RF_COPY(added->alias, alias);
    added->is_plain_word = is_plain_word;
    names->longest = length > names->longest ? length : names->longest;
}

/* The longest that starts here and ends with a word, or NULL. */
static const struct rf_hidden_name *name_at(const struct rf_hidden_names *names, const char *at,
                                            bool names_code)
{
    const struct rf_hidden_name *longest = NULL;
    char key[LONGEST_NAME];
    for (size_t length = 1; at[length - 1] && length <= names->longest; length++) {
        key[length - 1] = (char)tolower((unsigned char)at[length - 1]);
        if (isalnum((unsigned char)at[length]))
            continue;
        const struct rf_hidden_name *found;
        HASH_FIND(hh, names->table, key, length, found);
        longest = found && !(names_code && found->is_plain_word) ? found : longest;
    }
    return longest;
}

/* Returns how many it replaced. `out` may be NULL. */
static size_t write_replaced(const struct rf_hidden_names *names, const char *text, bool names_code,
                             char *out)
{
    size_t count = 0;
    for (const char *at = text; *at;) {
        const bool starts_word = at == text || !isalnum((unsigned char)at[-1]);
        const struct rf_hidden_name *found = starts_word ? name_at(names, at, names_code) : NULL;
        if (out)
            out = found ? stpcpy(out, found->alias) : mempcpy(out, at, 1);
        at += found ? found->hh.keylen : 1;
        count += found != NULL;
    }
    return count;
}

void rf_hidden_names_replace(const struct rf_hidden_names *names, const char **text,
                             bool names_code)
{
    const size_t count = *text && names->table ? write_replaced(names, *text, names_code, NULL) : 0;
    if (count == 0)
        return;
    char *replaced = rf_arena_alloc(names->arena, strlen(*text) + count * LONGEST_ALIAS + 1);
    if (replaced)
        write_replaced(names, *text, names_code, replaced);
    *text = replaced ? replaced : "";
}
