#include "base/arena.h"

#include "base/hash_table.h"

struct rf_shared_text {
    UT_hash_handle hh;               /* its key is the text */
    struct rf_shared_text *follower; /* the one that was asked for after it, last time */
};

struct rf_arena_block {
    struct rf_arena_block *next;
    struct rf_arena_block *previous;
    max_align_t data[];
};

/* Makes a block's neighbours point to it. */
static void *link_block(struct rf_arena *arena, struct rf_arena_block *block)
{
    arena->exhausted |= !block;
    if (!block)
        return NULL;
    *(block->previous ? &block->previous->next : &arena->blocks) = block;
    if (block->next)
        block->next->previous = block;
    return block->data;
}

void *rf_arena_alloc(struct rf_arena *arena, size_t bytes)
{
    struct rf_arena_block *block = calloc(1, sizeof *block + bytes);
    if (block)
        block->next = arena->blocks;
    return link_block(arena, block);
}

void *rf_arena_resize(struct rf_arena *arena, void *memory, size_t bytes)
{
    const size_t header_bytes = offsetof(struct rf_arena_block, data);
    return memory ? link_block(arena, realloc((char *)memory - header_bytes, header_bytes + bytes))
                  : rf_arena_alloc(arena, bytes);
}

const char *rf_arena_text(struct rf_arena *arena, const char *text)
{
    if (!text || !*text)
        return NULL;
    const size_t bytes = strlen(text) + 1;
    char *copy = rf_arena_alloc(arena, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

const char *rf_arena_shared_text(struct rf_arena *arena, const char *text)
{
    if (!text || !*text)
        return NULL;
    /* Records repeat their texts in one order, and a guess costs a tenth of a search. */
    struct rf_shared_text *last = arena->last_shared;
    struct rf_shared_text *shared = last ? last->follower : NULL;
    if (!shared || strcmp(shared->hh.key, text) != 0) {
        const size_t length = strlen(text);
        shared = RF_ITEM_FOR(arena, arena->shared_texts, text, length);
    }
    if (last)
        last->follower = shared;
    arena->last_shared = shared;
    return shared ? shared->hh.key : NULL;
}

bool rf_arena_first_sight(struct rf_arena *arena, const char *text)
{
    const unsigned before = HASH_COUNT(arena->shared_texts);
    return rf_arena_shared_text(arena, text) && HASH_COUNT(arena->shared_texts) > before;
}

void *rf_arena_grow(struct rf_arena *arena, void *items, size_t count, size_t item_bytes)
{
    const bool is_full = (count & (count - 1)) == 0;
    if (!is_full)
        return items;
    void *larger = rf_arena_alloc(arena, (count ? 2 * count : 1) * item_bytes);
    if (larger && count)
        memcpy(larger, items, count * item_bytes);
    return larger;
}

void *rf_arena_regrow(struct rf_arena *arena, void *items, size_t count, size_t item_bytes)
{
    const bool is_full = (count & (count - 1)) == 0;
    return is_full ? rf_arena_resize(arena, items, (2 * count + 1) * item_bytes) : items;
}

void rf_arena_free(struct rf_arena *arena)
{
    HASH_CLEAR(hh, arena->shared_texts);
    arena->last_shared = NULL;
    while (arena->blocks) {
        struct rf_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
