/* A run's scopes with all of its steps folded into one root, since people want totals. */
#pragma once

#include "run/scopes.h"

#define RF_ALL_STEPS "step" /* that root's name */
#define RF_ANY_GRAPH "## Call CompiledFxGraph ##"

/* What else is folded. Each does all that the one before it does. */
enum rf_folding {
    RF_KEEP_SHAPES,
    RF_FOLD_SHAPES, /* calls of one operator with unlike shapes */
    RF_FOLD_LAYERS, /* modules of one class: Linear_3 and Linear_4 become Linear; and compiled
                       graphs */
};

struct rf_folded_tree {
    struct rf_run *run; /* it holds only scopes, so rf_scope_path works on it */
    int *positions;     /* there, of each scope of the first run */
};

/* "Linear" for "Linear_3". Returns `out`, or else `module`, which may be NULL. */
const char *rf_module_class(const char *module, char *out, size_t size);

/* The caller releases `out`, after a failure too. */
enum rf_status rf_fold_steps(const struct rf_run *run, enum rf_folding folding,
                             struct rf_folded_tree *out, struct rf_error *err);

/* Accepts a zeroed one. For RF_AUTO. */
void rf_folded_tree_release(struct rf_folded_tree *tree);
