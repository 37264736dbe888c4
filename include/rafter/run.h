/* Runs: load one, analyse it, save it. Nothing here needs a GPU. */
#ifndef RAFTER_RUN_H
#define RAFTER_RUN_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "rafter/error.h"

struct rf_run;

/* An empty run, or NULL when memory is exhausted. */
struct rf_run *rf_run_new(void);

/* Reads a run file, a profiler's output or a table of kernels, told apart by content. */
enum rf_status rf_run_load(const char *path, struct rf_run **out, struct rf_error *err);

/* Replaces `path` atomically: a failure leaves an earlier file whole. It is never compressed. */
enum rf_status rf_run_save(const struct rf_run *run, const char *path, struct rf_error *err);

/* Writes what `rafter report` would. `format` is "table", "csv", "json", "md", "html" or
 * "svg". */
enum rf_status rf_run_report(const struct rf_run *run, const char *format, FILE *out,
                             struct rf_error *err);

/* Accepts NULL. */
void rf_run_free(struct rf_run *run);

#ifdef __cplusplus
}
#endif

#endif
