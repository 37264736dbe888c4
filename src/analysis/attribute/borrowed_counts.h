/* Work for kernels that were timed and not counted. */
#ifndef RF_ANALYSIS_ATTRIBUTE_BORROWED_COUNTS_H
#define RF_ANALYSIS_ATTRIBUTE_BORROWED_COUNTS_H

#include "run/run.h"

/* Gives uncounted kernels the counts of like launches in `from`, and adds how many to *lent. Within
 * one run, the processes that counted lend to the others. */
enum rf_status rf_lend_counts(struct rf_run *to, const struct rf_run *from, size_t *lent,
                              struct rf_error *err);

#endif
