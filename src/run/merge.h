/* Copies parts of one run into another. */
#pragma once

#include "run/run.h"

enum { RF_EVERY_PROCESS = -1 };

/* Adds a profile's process, or all of them, with their devices, roofs, kernels, slices and scopes.
 * A card that `to` has already is not added again. A new `to` takes on the description of `from`.
 */
enum rf_status rf_run_append(struct rf_run *to, const struct rf_run *from, int process,
                             struct rf_error *err);

/* Adds one card of a bench run, with its measurements, their kernels and their samples. A copy to
 * a peer keeps its name, and no longer refers to a device. */
enum rf_status rf_run_append_card(struct rf_run *to, const struct rf_run *from, int device,
                                  struct rf_error *err);

/* A bench run of that card alone, or NULL when memory is exhausted. The caller frees it. */
struct rf_run *rf_run_of_card(const struct rf_run *run, int device);

/* Gives a profile's device the roofs that were measured on the first device of `bench`. */
enum rf_status rf_run_adopt_roofs(struct rf_run *profile, int device, const struct rf_run *bench,
                                  struct rf_error *err);

/* Whether `next` holds other ranks of the job that `job` is a profile of. */
bool rf_runs_are_one_job(const struct rf_run *job, const struct rf_run *next);

/* Takes over the versions that `from` knows. */
void rf_versions_fill(struct rf_versions *to, const struct rf_versions *from);

/* A copy in `arena`, with every value multiplied. */
struct rf_counters rf_counters_scaled(struct rf_arena *arena, const struct rf_counters *counters,
                                      double factor);
