/* Nsight Compute's own report files, which only its `ncu` can open. */
#ifndef RF_IMPORT_NCU_REPORT_FILE_H
#define RF_IMPORT_NCU_REPORT_FILE_H

#include <stdio.h>

#include "base/base.h"

/* Leaves the stream where it was. */
bool rf_is_ncu_report(FILE *stream);

/* Runs the `ncu` on PATH. *out holds its raw CSV, and the caller closes it. */
enum rf_status rf_ncu_report_export(FILE *report, FILE **out, struct rf_error *err);

#endif
