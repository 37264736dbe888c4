#pragma once

#include "claims/judge_all.h"
#include "document/document.h"

void rf_report_claims(struct rf_document *document, const struct rf_judged_claims *judged);
