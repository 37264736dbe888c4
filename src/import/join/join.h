/* A profiler may collect a program's times and metrics over several runs. This joins them. */
#pragma once

#include "run/run.h"

/* Whether they are of one program and card, and each has what the other lacks: nvprof's metrics and
 * its times, or different metrics of the same launches under Nsight Compute. */
bool rf_runs_complement(struct rf_run *a, struct rf_run *b);

/* Joins two such runs, given in either order. It takes both, and leaves the result in *a. */
enum rf_status rf_runs_join(struct rf_run **a, struct rf_run *b, struct rf_error *err);

/* The same for one run, read from a file that holds several. */
enum rf_status rf_join_within(struct rf_run *run, struct rf_error *err);
