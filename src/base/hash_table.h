/* uthash, set so that running out of memory fails one insertion and does not end the process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t rf_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29);
}

/* Eight bytes at a time: keys are hashed for every launch, and names run to kilobytes. */
unsigned rf_hash_bytes(const void *key, size_t bytes);

#define HASH_FUNCTION(key, bytes, hash) ((hash) = rf_hash_bytes(key, bytes))
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* After HASH_ADD, for an item whose handle is `hh`. */
#define RF_WAS_ADDED(item) ((item)->hh.tbl != NULL)

/* The item whose key is these bytes. A new one is made in the arena, zeroed, and its `hh.key` is a
 * copy with a NUL after it. NULL without memory, which the arena remembers. */
#define RF_ITEM_FOR(arena, table, text, length)                                     \
    __extension__({                                                                 \
        __typeof__(table) item;                                                     \
        HASH_FIND(hh, table, text, length, item);                                   \
        if (!item && (item = rf_arena_alloc(arena, sizeof *item + (length) + 1))) { \
            const void *copy = memcpy(item + 1, text, length);                      \
            HASH_ADD_KEYPTR(hh, table, copy, length, item);                         \
            (arena)->exhausted |= !RF_WAS_ADDED(item);                              \
        }                                                                           \
        item &&RF_WAS_ADDED(item) ? item : NULL;                                    \
    })
