/* When two records are of the same kernel, and a table that finds things by that. */
#pragma once

#include "run/run.h"

/* Each level asks for more than the one before. */
enum rf_key_level { RF_BY_NAME, RF_BY_SHAPE, RF_BY_WORK };

/* What its level does not ask for is zero. */
struct rf_kernel_key {
    const char *name;
    const char *grid; /* by shape */
    const char *block;
    double shared_bytes; /* by work */
    int device;
    int process;
    uint64_t work; /* for the caller to fill: a hash of what it knows of the work */
};

struct rf_kernel_key rf_kernel_key(const struct rf_kernel *kernel, enum rf_key_level level);

/* The same key, with `text` hashed into its work. */
struct rf_kernel_key rf_kernel_key_with(struct rf_kernel_key key, const char *text);

static inline bool rf_is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           (c & 0x80);
}

/* The length of the cast of a number that starts here, as in "(unsigned int)64"; or 0. */
size_t rf_cast_bytes(const char *text);

/* Zeroed, it is empty. The texts of its keys must outlive it. */
struct rf_kernel_map {
    /* Profilers differ in how they space a name, and in whether it has a return type. With this
     * set, `void `, casts and spaces that part no two words make no difference. */
    bool joins_sources;
    /* With that: nor do namespaces, of which Nsight Compute drops more or fewer, by what else is in
     * the report. Two kernels of one run may then share a key. */
    bool ignores_namespaces;
    struct rf_arena arena; /* owns the values, and remembers running out of memory */
    struct rf_kernel_entry *entries;
};

/* The key's value, or NULL. */
void *rf_kernel_map_find(const struct rf_kernel_map *map, struct rf_kernel_key key);

/* The same, but a new key gets a value of zeroed bytes. NULL without memory. */
void *rf_kernel_map_at(struct rf_kernel_map *map, struct rf_kernel_key key, size_t value_bytes);

void rf_kernel_map_free(struct rf_kernel_map *map);
