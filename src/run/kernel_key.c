#include "run/kernel_key.h"

#define HASH_KEYCMP(a, b, bytes) keys_differ(a, b, map->joins_sources)
#include "base/hash_table.h"

struct rf_kernel_entry {
    UT_hash_handle hh;
    struct rf_kernel_key key;
    max_align_t value[];
};

struct rf_kernel_key rf_kernel_key(const struct rf_kernel *kernel, enum rf_key_level level)
{
    if (level == RF_BY_NAME)
        return (struct rf_kernel_key){.name = kernel->name};
    if (level == RF_BY_SHAPE)
        return (struct rf_kernel_key){kernel->name, kernel->grid, .block = kernel->block};
    return (struct rf_kernel_key){kernel->name,
                                  kernel->grid,
                                  kernel->block,
                                  rf_known_or(kernel->shared_bytes, -1),
                                  kernel->device,
                                  kernel->process,
                                  0};
}

struct rf_kernel_key rf_kernel_key_with(struct rf_kernel_key key, const char *text)
{
    do
        key.work = rf_hash_mix(key.work + 1, (unsigned char)*text);
    while (*text++);
    return key;
}

static bool is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           (c & 0x80);
}

/* Takes the next character that counts, or 0. Spaces between two words count as one. */
static char take(const char **text)
{
    const char *at = *text;
    if (*at == '\0')
        return '\0';
    const char *next = at + 1;
    while (*next == ' ')
        next++;
    *text = next - (next > at + 1 && is_in_word(*at) && is_in_word(*next));
    return *at;
}

static const char *start_of(const char *text)
{
    text += strncmp(text, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    return text + strspn(text, " ");
}

static bool texts_differ(const char *a, const char *b, bool joins_sources)
{
    if (a == b || strcmp(a, b) == 0)
        return false;
    a = start_of(a);
    b = start_of(b);
    while (joins_sources && (*a || *b))
        if (take(&a) != take(&b))
            return true;
    return !joins_sources;
}

static bool keys_differ(const struct rf_kernel_key *a, const struct rf_kernel_key *b,
                        bool joins_sources)
{
    return a->work != b->work || a->device != b->device || a->process != b->process ||
           a->shared_bytes != b->shared_bytes || texts_differ(a->name, b->name, joins_sources) ||
           texts_differ(a->grid, b->grid, joins_sources) ||
           texts_differ(a->block, b->block, joins_sources);
}

/* It also turns missing texts into empty ones. */
static unsigned hash_key(struct rf_kernel_key *key, bool joins_sources)
{
    uint64_t hash = rf_hash_bytes(&key->shared_bytes, sizeof key->shared_bytes);
    hash = rf_hash_mix(hash ^ key->work, (uint64_t)key->device << 32 ^ (uint64_t)key->process);
    const char **const texts[] = {&key->name, &key->grid, &key->block};
    for (size_t i = 0; i < RF_COUNT(texts); i++) {
        const char *text = *texts[i] = *texts[i] ? *texts[i] : "";
        if (!joins_sources)
            hash = rf_hash_mix(hash, rf_hash_bytes(text, strlen(text)));
        for (text = start_of(text); joins_sources && *text;)
            hash = rf_hash_mix(hash, (unsigned char)take(&text));
    }
    return (unsigned)(hash >> 16);
}

void *rf_kernel_map_find(const struct rf_kernel_map *map, struct rf_kernel_key key)
{
    const unsigned hash = hash_key(&key, map->joins_sources);
    struct rf_kernel_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, map->entries, &key, sizeof key, hash, entry);
    return entry ? entry->value : NULL;
}

void *rf_kernel_map_at(struct rf_kernel_map *map, struct rf_kernel_key key, size_t value_bytes)
{
    const unsigned hash = hash_key(&key, map->joins_sources);
    struct rf_kernel_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, map->entries, &key, sizeof key, hash, entry);
    if (!entry && (entry = rf_arena_alloc(&map->arena, sizeof *entry + value_bytes))) {
        entry->key = key;
        HASH_ADD_BYHASHVALUE(hh, map->entries, key, sizeof key, hash, entry);
        map->arena.exhausted |= !RF_WAS_ADDED(entry);
    }
    return map->arena.exhausted ? NULL : entry->value;
}

void rf_kernel_map_free(struct rf_kernel_map *map)
{
    HASH_CLEAR(hh, map->entries);
    rf_arena_free(&map->arena);
}
