/* Pairs the kernels of two runs. */
#pragma once

#include "catalog/counted_work.h"

/* One side of a pair: launches that have a time. It has none where the kernel is missing. */
struct rf_side {
    const struct rf_kernel *kernel; /* the first */
    double launches;
    double seconds;
    double squared_deviations; /* of a launch's time from the mean of its shape and work */
    double degrees_of_freedom;
    double known_launches; /* these and the rest are of launches whose work is known */
    double known_s;
    double ops[RF_PATH_COUNT];
    double dram_bytes;
};

enum { RF_BEFORE, RF_AFTER };

struct rf_pair {
    struct rf_side sides[2];
    enum { RF_SAME_SHAPE, RF_OTHER_SHAPE, RF_OTHER_TEMPLATE } kinship;
};

struct rf_pairs {
    struct rf_arena arena; /* remembers running out of memory; the caller frees it */
    struct rf_pair *items;
    size_t count;
};

struct rf_pairs rf_pairs_of(const struct rf_run *before, const struct rf_run *after);
