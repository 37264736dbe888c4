/* Counter plans: which hardware counters make up each path and memory level on a chip. */
#pragma once

#include "catalog/counter_sets.h"

enum {
    RF_MAX_TERMS = 6,
    RF_MAX_PARTS = 6,
    RF_MAX_FAMILIES = 16,
    RF_MAX_ALTERNATIVES = 5,
};

/* A weighted sum of counters, named without their ".sum". */
struct rf_sum {
    struct rf_term {
        const char *counter;
        double weight;
        bool is_unfused; /* an add or a multiply, which takes an FMA's slot for half its work */
    } terms[RF_MAX_TERMS];
    size_t count;
};

/* Counters, and the paths that they cannot tell apart. */
struct rf_part {
    rf_path_set paths;
    struct rf_sum sum;
};

/* Parts that do not overlap, and the counter, if there is one, that totals them. */
struct rf_family {
    struct rf_sum total;
    struct rf_part parts[RF_MAX_PARTS];
    size_t part_count;
};

struct rf_plan {
    const char *name;
    int sm_version;
    double ops_per_sm_clock[RF_PATH_COUNT]; /* at full rate, which some GeForce paths lack */
    struct rf_family families[RF_MAX_FAMILIES];
    size_t family_count;
    struct rf_sum bytes[RF_COUNTED_LEVELS][RF_MAX_ALTERNATIVES];
    struct rf_chip_sets sets;
};

/* Whatever will evaluate counters calls this first, so that a failure to build the plans is told.
 */
enum rf_status rf_plans_load(struct rf_error *err);

/* They last as long as the process, and one with no name ends them. None if they cannot be built.
 */
const struct rf_plan *rf_plans(void);

/* NULL when there is no plan for it. */
const struct rf_plan *rf_plan_for_chip(const char *chip);
const struct rf_plan *rf_plan_for_sm_version(int sm_version);
