#ifndef RF_REPORT_BENCH_DOCTOR_TABLE_H
#define RF_REPORT_BENCH_DOCTOR_TABLE_H

#include "bench/doctor.h"
#include "document/document.h"

void rf_describe_checks(struct rf_document *document, const struct rf_diagnosis *diagnosis);

#endif
