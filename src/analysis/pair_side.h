/* What one run has of a kernel that is compared, and why it goes with the other run's. */
#pragma once

#include "analysis/advice.h"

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

    double sm_cycles; /* these two are unknown unless every launch has its clock */
    double memory_cycles;
    double dram_bound_s;     /* of the launches that DRAM holds back */
    enum rf_limiter limiter; /* of its longest record */
    double longest_s;
};

enum { RF_BEFORE, RF_AFTER };

enum rf_kinship {
    RF_SAME_SHAPE,
    RF_OTHER_SHAPE,
    RF_OTHER_TEMPLATE,
    RF_STATED_PAIR,
    RF_CLOSE_NAME, /* these two are guesses */
    RF_LAST_LEFT,
};

static inline bool rf_is_guess(enum rf_kinship kinship)
{
    return kinship >= RF_CLOSE_NAME;
}
