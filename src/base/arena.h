/* Allocations that are freed together. A failure is remembered, so that code which builds a
 * record from many small pieces checks once, at the end. */
#pragma once

#include "base/base.h"

struct rf_arena {
    struct rf_arena_block *blocks;
    struct rf_shared_text *shared_texts;
    struct rf_shared_text *last_shared;
    bool exhausted;
};

/* Zeroed memory, or NULL. */
void *rf_arena_alloc(struct rf_arena *arena, size_t bytes);

/* A copy of `text`. NULL and "" give NULL: records hold no empty text. */
const char *rf_arena_text(struct rf_arena *arena, const char *text);

/* The same, for text that many records repeat: each is stored once. */
const char *rf_arena_shared_text(struct rf_arena *arena, const char *text);

/* For an arena that serves as a set: adds the text, and tells whether it was missing. */
bool rf_arena_first_sight(struct rf_arena *arena, const char *text);

/* Returns an array with room for item number `count`, which may have moved, or NULL. Start with
 * NULL and 0. Capacity follows from the count, so it needs no field of its own. */
void *rf_arena_grow(struct rf_arena *arena, void *items, size_t count, size_t item_bytes);

/* As realloc, for NULL or what this arena gave. Unlike rf_arena_grow it frees what was outgrown, so
 * it is for arrays that nothing else points to. */
void *rf_arena_resize(struct rf_arena *arena, void *memory, size_t bytes);

/* rf_arena_grow by means of that. The new room is not zeroed. */
void *rf_arena_regrow(struct rf_arena *arena, void *items, size_t count, size_t item_bytes);

#define RF_PUSH_BY(grow, arena, items, count, ...)                                       \
    __extension__({                                                                      \
        __typeof__(items) grown = grow(arena, items, count, sizeof(__typeof__(*grown))); \
        if (grown)                                                                       \
            ((items) = grown)[(count)++] = (__VA_ARGS__);                                \
        grown != NULL;                                                                   \
    })

/* Append the value to `items`, which may move, and count it. False if there was no room. */
#define RF_PUSH(...) RF_PUSH_BY(rf_arena_grow, __VA_ARGS__)
#define RF_REPUSH(...) RF_PUSH_BY(rf_arena_regrow, __VA_ARGS__)

void rf_arena_free(struct rf_arena *arena);
