/* Runs that are made in memory, for tests of findings. */
#ifndef TEST_ANALYSIS_MADE_RUN_H
#define TEST_ANALYSIS_MADE_RUN_H

#include "run/run.h"

/* It has one card and one process. The caller frees it. */
struct rf_run *made_run(const char *source);

/* One launch with no known work. It is valid until the next is added. */
struct rf_kernel *timed_kernel(struct rf_run *run, const char *name, double seconds);

struct rf_kernel *stated_kernel(struct rf_run *run, const char *name, double seconds,
                                enum rf_path path, double ops, double dram_bytes);

#endif
