#include "analysis/ranges.h"

#include "run/scopes.h"

static struct rf_range_totals conclude(const struct rf_scope_totals *node, const char *path,
                                       struct rf_arena *arena)
{
    const struct rf_work_sum *sum = &node->sum;
    const bool is_judged = sum->judged_s > 0;
    const bool lacks_ops = sum->known_s < sum->judged_s;
    struct rf_range_totals range = {
        .path = path ? path : "",
        .launches = sum->launches,
        .seconds = sum->seconds,
        .pct_of_time = node->pct_of_time,
        .judged_s = is_judged ? sum->judged_s : RF_UNKNOWN,
        .ops = is_judged && !lacks_ops ? sum->ops : node->ops,
        .dram_bytes = is_judged ? sum->bytes : RF_UNKNOWN,
        .pct_of_roof = node->pct_of_roof,
        .headroom_s = node->headroom_s,
    };
    if (lacks_ops && range.ops > 0)
        rf_notes_add(arena, &range.notes,
                     "some of its kernels' operations were not counted, so there were more");
    if (range.judged_s < 0.99 * range.seconds)
        rf_notes_add(arena, &range.notes,
                     "its work and roof leave out kernels that have no verdict");
    return range;
}

static int by_time(const void *left, const void *right)
{
    const struct rf_range_totals *a = left;
    const struct rf_range_totals *b = right;
    return a->seconds == b->seconds ? strcmp(a->path, b->path) : (a->seconds < b->seconds ? 1 : -1);
}

const struct rf_range_totals *rf_ranges_of(const struct rf_scope_tree *tree, struct rf_arena *arena,
                                           size_t *count)
{
    struct rf_range_totals *ranges = rf_arena_alloc(arena, tree->count * sizeof *ranges);
    char path[RF_SCOPE_PATH_BYTES];
    *count = 0;
    if (!ranges)
        return NULL;
    RF_EACH (node, tree->nodes, tree->count) {
        rf_scope_path_next(node, path);
        if (node->kind == RF_SCOPE_RANGE)
            ranges[(*count)++] = conclude(node, rf_arena_text(arena, path), arena);
    }
    qsort(ranges, *count, sizeof *ranges, by_time);
    return ranges;
}
