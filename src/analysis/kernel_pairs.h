/* Pairs the kernels of two runs. */
#pragma once

#include "analysis/pair_side.h"

struct rf_pair {
    struct rf_side sides[2];
    enum rf_kinship kinship;
};

struct rf_pairs {
    struct rf_arena arena; /* the caller frees it, after a failure too */
    struct rf_pair *items;
    size_t count;
};

/* `stated` has the user's pairs, as "OLD=NEW". */
enum rf_status rf_pairs_find(const struct rf_run *before, const struct rf_run *after,
                             const char *const *stated, size_t stated_count, struct rf_pairs *out,
                             struct rf_error *err);
