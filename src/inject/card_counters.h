/* The hardware counters of each card, read around a launch of the program's. One at a time. */
#pragma once

#include "gpu/counting_trial.h"
#include "inject/host_process.h"

/* Best before this process has a context, since a card in exclusive mode allows only one. Takes the
 * host's lock. A success, or a refusal that will last, serves the job's other processes too. */
struct rf_trial rf_trial_in_child(uint32_t device);

/* Runs that trial, once, and makes no profiler call. Everything below needs it to have succeeded.
 */
enum rf_status rf_counters_try(uint32_t device, struct rf_error *err);

/* When a context is made: CUPTI may be unable to instrument code that is loaded before this. */
enum rf_status rf_counters_start(struct rf_error *err);

/* The sets that the card cannot count, or may not. */
rf_set_mask rf_counters_retired(uint32_t device);
void rf_counters_retire(uint32_t device, int set);

/* One launch's count. The counters fill in all but its first three members. */
struct rf_count_result {
    uint32_t device;
    int set;
    size_t kernels;
    const struct rf_chip_sets *chip;
    double seconds;                /* of all its kernels; unknown for the SASS set */
    double values[RF_MAX_METRICS]; /* of the last */
};

/* RF_ERR_UNAVAILABLE from either of these two means that no later attempt can succeed. Ending also
 * enters a sample per kernel in the journal. */
enum rf_status rf_counters_begin(struct rf_count_result *count, CUcontext context,
                                 struct rf_error *err);
enum rf_status rf_counters_end(struct rf_count_result *count, struct rf_error *err);

/* In place of ending, after a launch that the driver refused. */
void rf_counters_abandon(uint32_t device);
