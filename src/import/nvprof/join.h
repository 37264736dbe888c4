/* nvprof collects times and metrics in separate runs of a program. This joins them. */
#pragma once

#include "run/run.h"

/* Whether one holds nvprof's metrics, and the other its times for the same command and card. */
bool rf_runs_complement(const struct rf_run *a, const struct rf_run *b);

/* Joins two such runs, given in either order. It takes both, and leaves the result in *a. */
enum rf_status rf_runs_join(struct rf_run **a, struct rf_run *b, struct rf_error *err);

/* The same for one run, read from a file that holds both. */
enum rf_status rf_join_within(struct rf_run *run, struct rf_error *err);
