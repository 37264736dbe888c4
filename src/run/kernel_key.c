#include "run/kernel_key.h"

#define HASH_KEYCMP(a, b, bytes) keys_differ(a, b, map)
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

size_t rf_cast_bytes(const char *text)
{
    if (*text != '(')
        return 0;
    const size_t end = 1 + strcspn(text + 1, "()");
    return end > 1 && text[end] == ')' && isdigit((unsigned char)text[end + 1]) ? end + 1 : 0;
}

static size_t namespace_bytes(const char *text)
{
    /* Nsight Compute may drop their first character. */
    static const char *const unnamed[] = {"<unnamed>::", "(anonymous namespace)::"};
    RF_EACH (spelling, unnamed, RF_COUNT(unnamed)) {
        const size_t lead = *text == **spelling;
        const char *rest = *spelling + 1;
        if (strncmp(text + lead, rest, strlen(rest)) == 0)
            return lead + strlen(rest);
    }
    size_t bytes = 0;
    while (rf_is_in_word(text[bytes]))
        bytes++;
    return bytes > 0 && text[bytes] == ':' && text[bytes + 1] == ':' ? bytes + 2 : 0;
}

static const char *past_ignored(const char *text, const struct rf_kernel_map *map)
{
    text += *text == '(' ? rf_cast_bytes(text) : 0;
    for (size_t bytes; map->ignores_namespaces && (bytes = namespace_bytes(text));)
        text += bytes;
    return text;
}

/* Takes the next character that counts, or 0. Spaces between two words count as one. */
static char take(const char **text, const struct rf_kernel_map *map)
{
    const char *at = *text;
    if (*at == '\0')
        return '\0';
    const char *next = at + 1;
    while (*next == ' ')
        next++;
    if (!rf_is_in_word(*at) || next > at + 1) {
        const char *counted = past_ignored(next, map);
        next = rf_is_in_word(*at) && rf_is_in_word(*counted) ? next - 1 : counted;
    }
    *text = next;
    return *at;
}

static const char *start_of(const char *text, const struct rf_kernel_map *map)
{
    text += strncmp(text, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    return past_ignored(text + strspn(text, " "), map);
}

static bool texts_differ(const char *a, const char *b, const struct rf_kernel_map *map)
{
    if (a == b || strcmp(a, b) == 0)
        return false;
    a = start_of(a, map);
    b = start_of(b, map);
    while (map->joins_sources && (*a || *b))
        if (take(&a, map) != take(&b, map))
            return true;
    return !map->joins_sources;
}

static bool keys_differ(const struct rf_kernel_key *a, const struct rf_kernel_key *b,
                        const struct rf_kernel_map *map)
{
    return a->work != b->work || a->device != b->device || a->process != b->process ||
           a->shared_bytes != b->shared_bytes || texts_differ(a->name, b->name, map) ||
           texts_differ(a->grid, b->grid, map) || texts_differ(a->block, b->block, map);
}

/* It also turns missing texts into empty ones. */
static unsigned hash_key(struct rf_kernel_key *key, const struct rf_kernel_map *map)
{
    uint64_t hash = rf_hash_bytes(&key->shared_bytes, sizeof key->shared_bytes);
    hash = rf_hash_mix(hash ^ key->work, (uint64_t)key->device << 32 ^ (uint64_t)key->process);
    const char **const texts[] = {&key->name, &key->grid, &key->block};
    for (size_t i = 0; i < RF_COUNT(texts); i++) {
        const char *text = *texts[i] = *texts[i] ? *texts[i] : "";
        if (!map->joins_sources)
            hash = rf_hash_mix(hash, rf_hash_bytes(text, strlen(text)));
        for (text = start_of(text, map); map->joins_sources && *text;)
            hash = rf_hash_mix(hash, (unsigned char)take(&text, map));
    }
    return (unsigned)(hash >> 16);
}

void *rf_kernel_map_find(const struct rf_kernel_map *map, struct rf_kernel_key key)
{
    const unsigned hash = hash_key(&key, map);
    struct rf_kernel_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, map->entries, &key, sizeof key, hash, entry);
    return entry ? entry->value : NULL;
}

void *rf_kernel_map_at(struct rf_kernel_map *map, struct rf_kernel_key key, size_t value_bytes)
{
    const unsigned hash = hash_key(&key, map);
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
