/* Pairs the operators of two traces, and tells why each takes another time. */
#pragma once

#include "analysis/changes.h"
#include "analysis/kernel_pairs.h"
#include "analysis/trace/operators.h"
#include "analysis/trace/step_figures.h"

/* In pairs, of which the first costs time. */
enum rf_change_cause {
    RF_NO_CAUSE = -1,
    RF_MORE_CALLS,
    RF_FEWER_CALLS,
    RF_MORE_WORK, /* in each call */
    RF_LESS_WORK,
    RF_LOWER_RATE,
    RF_HIGHER_RATE,
    RF_LONGER_CALLS, /* whose work may have changed, and is not known */
    RF_SHORTER_CALLS,
    RF_CHANGE_CAUSE_COUNT,
};

/* For each step and card. A trace that lacks the operator has no calls and no time. */
struct rf_operator_side {
    const struct rf_operator *longest; /* of the rows of `operators` that it adds up; or NULL */
    double longest_s;
    size_t shape_count; /* those rows */
    const char *shapes; /* these three, only if they all agree */
    const char *precision;
    enum rf_path path;
    double calls;
    struct rf_work_sum sum;
    bool has_coarse_clock;
    bool has_unsure_bytes;
    double ops; /* these are unknown unless all of its work is known */
    double bytes;
    double intensity;
    double ops_per_s;
    double bytes_per_s;
};

struct rf_operator_change {
    const char *name;   /* NULL for kernels that are paired by their own names */
    const char *kernel; /* the longest */
    enum rf_work_kind kind;
    struct rf_operator_side sides[2];
    enum rf_change status;
    bool has_other_shapes; /* or types */
    double change_s;
    double change_pct;
    bool counts_bytes;      /* for its work, since it has no operations */
    double work_change_pct; /* of one call */
    double rate_change_pct;
    double by_calls_s; /* these add up to change_s; the last two only where they can be told */
    double by_work_s;
    double by_rate_s;
    enum rf_change_cause cause; /* the largest of them that goes the way of the change */
};

struct rf_operator_changes {
    struct rf_operator_change *items; /* those that moved first, the largest change leading */
    size_t count;
    bool is_by_kernel; /* since one of the traces has most of its time in no operator */
};

/* The arena owns the findings, and remembers running out of memory. */
struct rf_operator_changes rf_operator_changes_of(const struct rf_step_figures sides[2],
                                                  struct rf_arena *arena);
