#pragma once

#include "analysis/kernel_findings.h"
#include "report/section.h"

/* Gives the table of the largest savings its place. rf_add_savings fills it at the end. */
void rf_add_savings_table(struct rf_document *document);

/* Tells of a long kernel whose advice saves nothing, such as one at its roof. */
void rf_add_remark(const struct rf_section *section, const struct rf_kernel_finding *finding);
