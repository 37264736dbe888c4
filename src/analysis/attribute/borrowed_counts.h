/* Work for kernels that were timed and not counted. */
#pragma once

#include "run/run.h"

/* Gives uncounted kernels the counts of like launches in `from`, and says how many got some. Where
 * `from` is `to`, the processes that did not count borrow from those that did. */
enum rf_status rf_borrow_counts(struct rf_run *to, const struct rf_run *from, size_t *borrowed,
                                struct rf_error *err);
