/* The one step that adds work to a run's kernels, between reading the run and analysing it. */
#pragma once

#include "analysis/attribute/credit.h"

struct rf_work_sources {
    const struct rf_run *counts; /* whose counts may be borrowed; or NULL */
    size_t borrowed_count;       /* the kernels that it served, in the latest run */
    struct rf_stated_work *statements;
    size_t statement_count;
};

/* Uncounted kernels borrow from the run's own processes that counted, and then from `counts`.
 * A trace's kernels get their operators' work. Statements come last, and a later one replaces an
 * earlier. */
enum rf_status rf_attribute_work(struct rf_run *run, struct rf_work_sources *sources,
                                 struct rf_error *err);

/* Gives uncounted kernels the counts of like launches in `from`, and says how many got some. Where
 * `from` is `to`, the processes that did not count borrow from those that did. */
enum rf_status rf_borrow_counts(struct rf_run *to, const struct rf_run *from, size_t *borrowed,
                                struct rf_error *err);
