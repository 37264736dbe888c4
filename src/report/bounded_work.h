/* What a kernel's rows say of work that a survey saw, and that no set of counters covered. */
#ifndef RF_REPORT_BOUNDED_WORK_H
#define RF_REPORT_BOUNDED_WORK_H

#include "analysis/roofline.h"
#include "document/document.h"

struct rf_bounded_work {
    enum rf_path path; /* RF_NO_PATH for tensor work, whose precision a witness does not tell */
    double ops_at_most;
    double busy_s;
};

/* One for each pipe whose uncounted work may matter and may lie on a `wanted` path, the busiest
 * first. Returns how many. */
size_t rf_bounded_work_of(const struct rf_group *group, rf_path_set wanted,
                          struct rf_bounded_work out[RF_PIPE_COUNT]);

void rf_describe_bounded_work(struct rf_row row, const struct rf_bounded_work *work);

/* For every row of the kernel. It adds nothing where the counters are not a survey's. */
void rf_describe_survey(struct rf_row row, const struct rf_group *group,
                        const struct rf_verdict *verdict);

#endif
