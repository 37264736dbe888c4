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

struct rf_pair_query {
    const struct rf_run *runs[2];
    const struct rf_roofs *roofs[2]; /* of their first cards; with NULL, no limiter is found */
    const char *const *stated;       /* the user's pairs, as "OLD=NEW" */
    size_t stated_count;
};

enum rf_status rf_pairs_find(const struct rf_pair_query *query, struct rf_pairs *out,
                             struct rf_error *err);
