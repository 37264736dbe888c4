/* The advice of a report, and its three largest savings. */
#ifndef RF_REPORT_SAVINGS_H
#define RF_REPORT_SAVINGS_H

#include "analysis/advice.h"
#include "report/section.h"

/* `kernel` is NULL for advice on the program as a whole. `all_s` is what the saving is a share of.
 */
void rf_add_advice(const struct rf_section *section, const struct rf_kernel *kernel,
                   const struct rf_advice *advice, double all_s);

/* Once a run's advice is in: ranks all of the document's. */
enum rf_status rf_rank_savings(struct rf_document *document, struct rf_error *err);

#endif
