/* The advice of a report, and its three largest savings. */
#pragma once

#include "analysis/savings.h"
#include "report/section.h"

/* `kernel` is NULL for advice on the whole program. The saving is a share of `all_s`. */
void rf_add_advice(const struct rf_section *section, const struct rf_kernel *kernel,
                   const struct rf_advice *advice, double all_s);

/* Once every run's advice is in. */
void rf_add_savings(struct rf_document *document, struct rf_savings *savings);
