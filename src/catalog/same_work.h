/* When one launch may stand for another. */
#pragma once

#include "catalog/counter_sets.h"

/* Within 10%, or within the 2 microseconds by which tracing and counters may see a launch
 * differently. */
static inline bool rf_durations_agree(double a_s, double b_s)
{
    const double shorter_s = a_s < b_s ? a_s : b_s;
    return fabs(a_s - b_s) <= 0.1 * shorter_s || fabs(a_s - b_s) <= 2e-6;
}

/* Whether two sets of counters show the same work per launch. It compares the operations that both
 * have; where those are all zero, it also compares the survey's witnesses, loosely. False if they
 * have neither in common. */
bool rf_work_agrees(const struct rf_counters *a, double a_launches, const struct rf_counters *b,
                    double b_launches);
