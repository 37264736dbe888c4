/* ncu's rules are not documented. These were found by giving names to version 2026.1. */
#include "import/ncu/short_names.h"

#include "base/hash_table.h"
#include "run/kernel_key.h"

struct rf_long_name {
    UT_hash_handle hh;
    const char *given;
    const char *shortened;
    bool is_counted;
};

/* A word that comes before "::". */
struct rf_qualifier {
    UT_hash_handle hh;
    size_t names; /* that have it */
    const struct rf_long_name *last_name;
};

static size_t word_bytes(const char *text)
{
    size_t bytes = 0;
    while (rf_is_in_word(text[bytes]))
        bytes++;
    return bytes;
}

static bool is_qualifier(const char *word, size_t bytes)
{
    return bytes > 0 && word[bytes] == ':' && word[bytes + 1] == ':';
}

void rf_short_names_add(struct rf_short_names *names, const char *name, const char *given)
{
    const size_t length = strlen(name);
    struct rf_long_name *entry = RF_ITEM_FOR(&names->arena, names->names, name, length);
    if (!entry || entry->is_counted)
        return;
    entry->is_counted = true;
    entry->given = rf_arena_text(&names->arena, given);
    for (size_t bytes = 0; *name; name += bytes + (bytes == 0)) {
        bytes = word_bytes(name);
        struct rf_qualifier *qualifier =
            is_qualifier(name, bytes) ? RF_ITEM_FOR(&names->arena, names->qualifiers, name, bytes)
                                      : NULL;
        if (qualifier && qualifier->last_name != entry) {
            qualifier->last_name = entry;
            qualifier->names++;
        }
    }
}

/* Takes a chain such as "a::b::c::", and gives the first of those that the fewest names have. */
static const struct rf_qualifier *take_chain(const struct rf_short_names *names, const char **text)
{
    const struct rf_qualifier *rarest = NULL;
    for (size_t bytes; is_qualifier(*text, bytes = word_bytes(*text)); *text += bytes + 2) {
        struct rf_qualifier *qualifier = NULL;
        HASH_FIND(hh, names->qualifiers, *text, bytes, qualifier);
        if (!rarest || (qualifier && qualifier->names < rarest->names))
            rarest = qualifier;
    }
    return rarest;
}

/* Casts go. One qualifier of each chain stays, unless every name has it. */
static void shorten(const struct rf_short_names *names, const char *text, char *out)
{
    while (*(text += rf_cast_bytes(text))) {
        const struct rf_qualifier *kept = take_chain(names, &text);
        if (!kept) {
            const size_t bytes = *text && !rf_is_in_word(*text) ? 1 : word_bytes(text);
            out = mempcpy(out, text, bytes);
            text += bytes;
        } else if (kept->names < HASH_COUNT(names->names)) {
            out = stpcpy(stpcpy(out, kept->hh.key), "::");
        } else if (*text && !rf_is_in_word(*text)) {
            text++; /* as ncu does, which makes "unnamed>::k" of "a::<unnamed>::k" */
        }
    }
    *out = '\0';
}

enum rf_status rf_short_names_apply(struct rf_short_names *names, struct rf_run *run,
                                    struct rf_error *err)
{
    RF_NEED_MEMORY(!names->arena.exhausted, err);
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map bearers = {0};
    for (struct rf_long_name *name = names->names; name; name = name->hh.next) {
        char *shortened = rf_arena_alloc(&names->arena, name->hh.keylen + 1);
        RF_NEED_MEMORY(shortened, err);
        shorten(names, name->hh.key, shortened);
        name->shortened = name->given ? name->given : shortened;
        size_t *count = rf_kernel_map_at(&bearers, (struct rf_kernel_key){.name = name->shortened},
                                         sizeof *count);
        RF_NEED_MEMORY(count, err);
        ++*count;
    }
    RF_EACH (kernel, run->kernels, run->kernel_count) {
        struct rf_long_name *name = NULL;
        HASH_FIND_STR(names->names, kernel->name, name);
        const size_t *count =
            name ? rf_kernel_map_find(&bearers, (struct rf_kernel_key){.name = name->shortened})
                 : NULL;
        if (count && *count == 1 && *name->shortened)
            kernel->name = rf_arena_shared_text(&run->arena, name->shortened);
    }
    return run->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_short_names_free(struct rf_short_names *names)
{
    HASH_CLEAR(hh, names->names);
    HASH_CLEAR(hh, names->qualifiers);
    rf_arena_free(&names->arena);
}
