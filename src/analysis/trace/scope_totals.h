/* Time, work and headroom up the tree of scopes. A trace's steps are one root. */
#pragma once

#include "analysis/trace/credited_work.h"
#include "analysis/trace/folded_tree.h"

enum { RF_NO_SCOPE_KIND = RF_SCOPE_KIND_COUNT }; /* of the root for kernels in no scope */

struct rf_scope_totals {
    const char *name;
    int kind;   /* an rf_scope_kind, or RF_NO_SCOPE_KIND */
    int parent; /* an earlier node, or -1 */
    int depth;
    size_t path_bytes;
    int modules;  /* how many it stands for; 0 unless layers are folded and it is a module */
    double calls; /* unknown in a live profile */
    struct rf_work_sum sum; /* with the nodes within it */
    double own_s;           /* of the kernels that are in none of those */
    double pct_of_time;     /* of all kernels' */
    double known_work_pct;  /* of its seconds */
    double ops;             /* these are unknown where no work is known */
    double bytes;
    double pct_of_roof;
    double headroom_s;
};

/* Kernels of that row of rf_run_work.operators were launched in the node itself. */
struct rf_scope_link {
    int node;
    int operator_row;
};

struct rf_scope_tree {
    /* Only those with kernels. Each is followed by those within it, the longest first. */
    struct rf_scope_totals *nodes;
    size_t count;
    struct rf_scope_link *links; /* which may repeat */
    size_t link_count;
};

/* `all_s` is the time of all kernels. The arena owns the findings. The calls of an operator in one
 * place are one node whatever their shapes, which rf_run_work.operators tells apart. */
enum rf_status rf_scope_tree_find(const struct rf_run_work *work, double all_s,
                                  struct rf_arena *arena, struct rf_scope_tree *out,
                                  struct rf_error *err);

/* The same with a trace's like layers as one node too, and with its links. */
enum rf_status rf_layer_tree_find(const struct rf_run_work *work, double all_s,
                                  struct rf_arena *arena, struct rf_scope_tree *out,
                                  struct rf_error *err);

/* Makes `path` the node's, as "step > forward". Give it every node in turn, and the same `path`
 * of RF_SCOPE_PATH_BYTES. */
void rf_scope_path_next(const struct rf_scope_totals *node, char *path);
