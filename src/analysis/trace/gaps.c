#include "analysis/trace/gaps.h"

#include "analysis/trace/folded_tree.h"
#include "text/words.h"

/* Each makes the host wait until the card has run dry. */
static const char synchronising[] =
    "|aten::item|aten::_local_scalar_dense|aten::is_nonzero|aten::equal|aten::allclose"
    "|aten::nonzero|aten::masked_select|aten::_unique|aten::_unique2|aten::unique_dim"
    "|aten::unique_consecutive|aten::bincount|aten::_linalg_check_errors|";

bool rf_synchronises(const struct rf_scope *scope)
{
    return scope->kind == RF_SCOPE_OPERATOR && scope->name &&
           rf_is_listed(synchronising, scope->name);
}

/* A node of the folded tree. */
struct node {
    int shown;         /* the node that its gaps are given to */
    bool synchronises; /* that one does */
    const char *path;
    double within_s; /* for one process and cause at a time */
};

static void choose_shown(const struct rf_run *tree, struct node *nodes)
{
    for (int i = 0; i < (int)tree->scope_count; i++) {
        const struct rf_scope *scope = &tree->scopes[i];
        nodes[i].shown = i;
        if (scope->kind != RF_SCOPE_OPERATOR)
            continue;
        const struct node *parent = scope->parent < 0 ? NULL : &nodes[scope->parent];
        nodes[i].synchronises = rf_synchronises(scope);
        const bool has_owner = parent && tree->scopes[scope->parent].kind != RF_SCOPE_STEP;
        if (has_owner && (parent->synchronises || !nodes[i].synchronises))
            nodes[i] = *parent;
    }
}

static int compare_owners(const struct rf_gap *a, const struct rf_gap *b)
{
    return a->process != b->process ? a->process - b->process : (int)a->cause - (int)b->cause;
}

static int by_owner_and_scope(const void *left, const void *right)
{
    const struct rf_gap *a = left;
    const struct rf_gap *b = right;
    return compare_owners(a, b) ? compare_owners(a, b) : a->scope - b->scope;
}

/* Returns how many are left. Their scopes are the folded tree's. */
static size_t roll_up(const struct rf_run *run, const struct rf_folded_tree *tree,
                      const struct node *nodes, struct rf_gap *gaps)
{
    for (size_t i = 0; i < run->gap_count; i++) {
        gaps[i] = run->gaps[i];
        gaps[i].owed_s = rf_owed_s(&gaps[i]);
        gaps[i].scope = gaps[i].scope < 0 ? -1 : nodes[tree->positions[gaps[i].scope]].shown;
    }
    qsort(gaps, run->gap_count, sizeof *gaps, by_owner_and_scope);
    size_t count = 0;
    RF_EACH (gap, gaps, run->gap_count) {
        if (count > 0 && by_owner_and_scope(&gaps[count - 1], gap) == 0) {
            gaps[count - 1].count += gap->count;
            gaps[count - 1].seconds += gap->seconds;
            gaps[count - 1].owed_s += gap->owed_s;
        } else {
            gaps[count++] = *gap;
        }
    }
    return count;
}

/* For gaps of one process and cause. */
static void describe(const struct rf_run *tree, struct node *nodes, const struct rf_gap *gaps,
                     size_t count, struct rf_arena *arena, struct rf_gap_total *totals)
{
    RF_EACH (gap, gaps, count)
        for (int at = gap->scope; at >= 0; at = tree->scopes[at].parent)
            nodes[at].within_s += gap->seconds;
    for (size_t i = 0; i < count; i++) {
        totals[i].with_nested_s = gaps[i].seconds;
        if (gaps[i].scope < 0)
            continue;
        struct node *node = &nodes[gaps[i].scope];
        char path[RF_SCOPE_PATH_BYTES];
        if (!node->path)
            node->path = rf_arena_text(arena, rf_scope_path(tree, gaps[i].scope, path));
        totals[i].path = node->path;
        const struct rf_scope *scope = &tree->scopes[gaps[i].scope];
        totals[i].name = rf_arena_shared_text(arena, scope->name);
        const bool is_graph = rf_compare_texts(scope->name, RF_ANY_GRAPH) == 0;
        if (scope->parent >= 0 &&
            (is_graph || (scope->kind == RF_SCOPE_MODULE &&
                          tree->scopes[scope->parent].kind == RF_SCOPE_MODULE)))
            totals[i].owner = rf_arena_shared_text(arena, tree->scopes[scope->parent].name);
        totals[i].synchronises = node->synchronises;
        totals[i].with_nested_s = node->within_s;
    }
    RF_EACH (gap, gaps, count)
        for (int at = gap->scope; at >= 0; at = tree->scopes[at].parent)
            nodes[at].within_s = 0;
}

static int by_time(const void *left, const void *right)
{
    const struct rf_gap_total *a = left;
    const struct rf_gap_total *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? 1 : -1;
    if (a->process != b->process)
        return a->process > b->process ? 1 : -1;
    return a->cause != b->cause ? (int)a->cause - (int)b->cause
                                : rf_compare_texts(a->path, b->path);
}

static void add_total(struct rf_idle_time *sum, const struct rf_gap_total *total)
{
    sum->by_cause_s[total->cause] += total->seconds;
    if (total->cause == RF_HOST_LATE && !sum->largest_late)
        sum->largest_late = total;
}

static void conclude(const struct rf_run *run, const struct rf_lanes *lanes, struct rf_gaps *out)
{
    qsort(out->items, out->count, sizeof *out->items, by_time);
    out->total.wall_s = lanes->total.wall_s;
    RF_EACH (lane, lanes->items, lanes->count)
        out->by_process[lane->process].wall_s += lane->wall_s;
    RF_EACH (total, out->items, out->count) {
        struct rf_idle_time *own = &out->by_process[total->process - run->processes];
        total->pct_of_wall = rf_percent(total->seconds, own->wall_s);
        add_total(own, total);
        add_total(&out->total, total);
    }
    double most_s = 0;
    for (int i = 0; i < (int)run->process_count; i++)
        if (out->by_process[i].by_cause_s[RF_HOST_LATE] > most_s) {
            most_s = out->by_process[i].by_cause_s[RF_HOST_LATE];
            out->most_starved = i;
        }
}

enum rf_status rf_gaps_find(const struct rf_run *run, const struct rf_lanes *lanes,
                            struct rf_arena *arena, struct rf_gaps *out, struct rf_error *err)
{
    RF_AUTO(rf_folded_tree_release) struct rf_folded_tree tree = {0};
    RF_AUTO(rf_arena_free) struct rf_arena scratch = {0};
    *out = (struct rf_gaps){.most_starved = -1};
    RF_TRY(rf_fold_steps(run, RF_FOLD_LAYERS, &tree, err));
    struct node *nodes = rf_arena_alloc(&scratch, tree.run->scope_count * sizeof *nodes);
    struct rf_gap *gaps = rf_arena_alloc(&scratch, run->gap_count * sizeof *gaps);
    RF_NEED_MEMORY(nodes && gaps, err);
    choose_shown(tree.run, nodes);
    const size_t count = roll_up(run, &tree, nodes, gaps);

    out->items = rf_arena_alloc(arena, count * sizeof *out->items);
    out->by_process = rf_arena_alloc(arena, run->process_count * sizeof *out->by_process);
    RF_NEED_MEMORY(out->items && out->by_process, err);
    for (size_t first = 0; first < count; first = out->count) {
        for (const struct rf_gap *gap = &gaps[first];
             out->count < count && compare_owners(&gaps[first], gap) == 0; gap++)
            out->items[out->count++] = (struct rf_gap_total){
                &run->processes[gap->process], gap->cause, .count = gap->count,
                .seconds = gap->seconds, .owed_s = gap->owed_s};
        describe(tree.run, nodes, &gaps[first], out->count - first, arena, &out->items[first]);
    }
    conclude(run, lanes, out);
    RF_NEED_MEMORY(!arena->exhausted, err);
    return RF_OK;
}
