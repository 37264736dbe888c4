/* The tree of steps, ranges, modules and operators that kernels were launched in. */
#pragma once

#include "base/hash_table.h"
#include "run/run.h"

#define RF_SCOPE_SEPARATOR " > "

/* In a trace with no steps, the range of the early gaps that are in no other scope. */
#define RF_BEFORE_KERNELS "(before the first kernel)"

enum { RF_MOST_SCOPE_DEPTH = 2048, RF_SCOPE_PATH_BYTES = 1 << 16 };

/* With no times, and at the top if `parent` is -1. */
static inline struct rf_scope rf_scope_of(int parent, enum rf_scope_kind kind, const char *name)
{
    return (struct rf_scope){parent, kind, name, .start_unix_s = RF_UNKNOWN, .seconds = RF_UNKNOWN};
}

/* Finds the scope of this parent, kind, name and shapes, or adds a copy of it. A step that is there
 * already is stretched to cover this one too. */
enum rf_status rf_run_place_scope(struct rf_run *run, struct rf_scope scope, int *position,
                                  struct rf_error *err);

/* Adds the tree of `from`, and the times of those kernels that have a position in `kernels`, where
 * -1 is none. With NULL every kernel keeps its position. `positions` gets each scope's in `to`. */
enum rf_status rf_run_append_scopes(struct rf_run *to, const struct rf_run *from,
                                    const int *kernels, int *positions, struct rf_error *err);

/* Makes one record of those with the same kernel and scope, and puts them in order. */
void rf_run_add_up_scope_times(struct rf_run *run);

/* For scopes that were read or renamed: checks the tree, and makes one of those that are alike. */
enum rf_status rf_run_rebuild_scopes(struct rf_run *run, struct rf_error *err);

/* Writes "step > forward", and returns `out`. */
const char *rf_scope_path(const struct rf_run *run, int scope, char out[RF_SCOPE_PATH_BYTES]);
