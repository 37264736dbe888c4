/* The card's memory. Contents are recipes, worked out only for the words that are read. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "formats.h"

struct sim_view {
    const struct sim_write *newest;
    uint64_t address;
};

struct sim_write {
    uint32_t (*word)(const struct sim_write *write, uint64_t index);
    /* The same for many neighbours at once; may be NULL. */
    void (*words)(const struct sim_write *write, uint64_t first, size_t count, char *out);
    struct sim_view inputs[2];
    uint64_t values[8];
    void *owned; /* freed with it */
    bool is_arithmetic;
    bool is_corrupt;
    uint64_t address, bytes, recipe_hash;
    const struct sim_write *older;
    struct sim_write *next_to_free;
};

struct sim_allocation {
    uint64_t address, bytes;
    const struct sim_write *newest;
    int device;
};

/* As it is now; all zeros if the address is in none. */
struct sim_allocation sim_allocation_at(uint64_t address);

bool sim_memory_allocate(size_t bytes, uint64_t *address);
void sim_memory_free(uint64_t address);
double sim_memory_free_bytes(void);
void sim_memory_blur(void); /* after a kernel whose writes are not modelled: all reads as zero */
size_t sim_memory_release(void); /* returns how many allocations were left */

/* Both require the range to lie within one allocation. A view keeps today's contents. */
struct sim_view sim_view(uint64_t address, uint64_t bytes);
void sim_write(uint64_t address, uint64_t bytes, const char *writer, struct sim_write write);

void sim_write_bytes(uint64_t address, const void *bytes, size_t count, const char *writer);
bool sim_starts_with_zeros(struct sim_view view);
uint32_t sim_word(struct sim_view view, uint64_t index);
void sim_read(struct sim_view view, void *out, size_t bytes);

/* The view's first word as a kernel reads it. The output of arithmetic would take hours to work
 * out, so a hash stands in for it, which is the same for the same recipe. */
uint32_t sim_word_for_kernel(struct sim_view view);

double sim_element(struct sim_view view, const struct sim_format *format, uint64_t index);

#endif
