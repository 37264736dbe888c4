/* The run file, as docs/run.schema.json describes it. */
#pragma once

#include "run/run.h"

/* The JSON report of `rafter model` holds its run under this key, and so opens as that run. */
#define RF_PREDICTED_RUN_KEY "predicted_run"

/* An rf_writer whose subject is a run. */
enum rf_status rf_run_write(FILE *out, const void *subject, struct rf_error *err);

/* rafter compresses nothing that it writes. `path` may be NULL. */
void rf_warn_if_named_packed(const char *path);

/* Fills an empty run, which stays empty if the file is no run file. */
enum rf_status rf_run_read(FILE *in, struct rf_run *run, struct rf_error *err);
