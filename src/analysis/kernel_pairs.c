#include "analysis/kernel_pairs.h"

#include "analysis/launch_group.h"
#include "analysis/renames.h"
#include "run/kernel_key.h"

/* Kernels are gathered by name, within that by launch shape, and within that by work. */
struct node {
    struct node *children; /* in the order in which they came */
    struct node *last_child;
    struct node *next;
    struct rf_side sides[2];
    double weighted_squares[2]; /* launches x their mean time squared */
    double records[2];
    bool is_listed;
};

/* NULL without memory, or without a parent. */
static struct node *child_of(struct rf_kernel_map *nodes, struct node *parent,
                             struct rf_kernel_key key)
{
    key.work ^= (uintptr_t)parent; /* tells the levels apart where a shape is not known */
    struct node *node = parent ? rf_kernel_map_at(nodes, key, sizeof *node) : NULL;
    if (node && !node->is_listed) {
        *(parent->children ? &parent->last_child->next : &parent->children) = node;
        parent->last_child = node;
        node->is_listed = true;
    }
    return node;
}

static void add_side(struct rf_side *total, const struct rf_side *more)
{
    total->kernel = total->kernel ? total->kernel : more->kernel;
    total->launches += more->launches;
    total->seconds += more->seconds;
    total->squared_deviations += more->squared_deviations;
    total->degrees_of_freedom += more->degrees_of_freedom;
    total->known_launches += more->known_launches;
    total->known_s += more->known_s;
    total->dram_bytes += more->dram_bytes;
    total->sm_cycles += more->sm_cycles;
    total->memory_cycles += more->memory_cycles;
    total->dram_busy_s += more->dram_busy_s;
    total->sm_busy_s += more->sm_busy_s;
    total->all_dram_bytes += more->all_dram_bytes;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        total->ops[path] += more->ops[path];
}

static struct rf_side side_of(const struct rf_group *group, double *all_ops)
{
    struct rf_activity activity;
    if (!rf_kernel_activity(group->kernel, &activity))
        activity = rf_no_activity;
    const double dram_bytes = rf_group_bytes(group, RF_DRAM, NULL);
    struct rf_side side = {
        .kernel = group->kernel,
        .launches = group->launches,
        .seconds = group->seconds,
        .sm_cycles = group->seconds * activity.of[RF_SM_CLOCK_HZ],
        .memory_cycles = group->seconds * activity.of[RF_MEMORY_CLOCK_HZ],
        .dram_busy_s = group->seconds * activity.of[RF_BUSY_DRAM] / 100,
        .sm_busy_s = group->seconds * activity.of[RF_BUSY_SM] / 100,
        .all_dram_bytes = dram_bytes,
    };
    *all_ops = 0;
    if (!rf_is_known(dram_bytes) || group->counted.tensor == RF_TENSOR_UNCOUNTED ||
        rf_group_lacks_ops(group))
        return side;
    side.known_launches = group->launches;
    side.known_s = group->seconds;
    side.dram_bytes = dram_bytes;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        *all_ops += side.ops[path] = rf_known_or(rf_group_ops(group, path, NULL), 0);
    return side;
}

static void add_kernel(struct rf_kernel_map *nodes, struct node *root, int which,
                       const struct rf_group *group)
{
    double ops;
    const struct rf_side side = side_of(group, &ops);
    const struct rf_kernel_key key = rf_kernel_key(group->kernel, RF_BY_SHAPE);
    struct node *name = child_of(nodes, root, rf_kernel_key(group->kernel, RF_BY_NAME));
    struct node *shape = child_of(nodes, name, key);
    struct node *work = child_of(
        nodes, shape, rf_kernel_key_with(key, rf_phrase("%.1e", ops / group->launches).text));
    if (!work)
        return;
    add_side(&work->sides[which], &side);
    work->weighted_squares[which] += side.seconds * side.seconds / side.launches;
    work->records[which]++;
}

/* Differences between problem sizes are not noise, so deviations are taken within each. */
static void add_up(struct node *name)
{
    for (struct node *shape = name->children; shape; shape = shape->next) {
        for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
            for (struct node *work = shape->children; work; work = work->next) {
                struct rf_side *side = &work->sides[which];
                if (work->records[which] > 1) {
                    side->squared_deviations =
                        fmax(work->weighted_squares[which] -
                                 side->seconds * side->seconds / side->launches,
                             0);
                    side->degrees_of_freedom = side->launches - 1;
                }
                add_side(&shape->sides[which], side);
            }
            add_side(&name->sides[which], &shape->sides[which]);
        }
    }
}

/* Either may be NULL. */
static void add_pair(struct rf_pairs *pairs, const struct rf_side *before,
                     const struct rf_side *after, enum rf_kinship kinship)
{
    const struct rf_side none = {0};
    const struct rf_pair pair = {
        {before ? before[RF_BEFORE] : none, after ? after[RF_AFTER] : none}, kinship};
    if (pair.sides[RF_BEFORE].kernel || pair.sides[RF_AFTER].kernel)
        RF_REPUSH(&pairs->arena, pairs->items, pairs->count, pair);
}

/* If each run has a shape that the other lacks, the kernel was retiled, and a shape that both have
 * may now serve another problem. */
static void pair_name(struct rf_pairs *pairs, const struct node *name)
{
    bool lacks_one[2] = {false, false};
    for (const struct node *shape = name->children; shape; shape = shape->next)
        for (int which = RF_BEFORE; which <= RF_AFTER; which++)
            lacks_one[which] |= !shape->sides[which].kernel;
    if (lacks_one[RF_BEFORE] && lacks_one[RF_AFTER]) {
        add_pair(pairs, name->sides, name->sides, RF_OTHER_SHAPE);
        return;
    }
    for (const struct node *shape = name->children; shape; shape = shape->next)
        add_pair(pairs, shape->sides, shape->sides, RF_SAME_SHAPE);
}

/* A name that both runs have may lose one side to a stated pair, and the other is then alone. */
static void pair_renamed(struct rf_pairs *pairs, const struct rf_named_kernel *name)
{
    add_pair(pairs, name->sides, name->successor ? name->successor->sides : NULL, name->kinship);
    if (!name->has_predecessor)
        add_pair(pairs, NULL, name->sides, RF_SAME_SHAPE);
}

enum rf_status rf_pairs_find(const struct rf_run *before, const struct rf_run *after,
                             const char *const *stated, size_t stated_count, struct rf_pairs *out,
                             struct rf_error *err)
{
    *out = (struct rf_pairs){0};
    const struct rf_run *const runs[] = {before, after};
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map nodes = {.joins_sources = true};
    struct node root = {0};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
        for (size_t i = 0; i < runs[which]->kernel_count; i++) {
            const struct rf_group group = rf_group_of(runs[which], i);
            if (!group.kernel->is_probe && group.seconds > 0 && group.launches > 0)
                add_kernel(&nodes, &root, which, &group);
        }
    }
    RF_NEED_MEMORY(!nodes.arena.exhausted, err);
    struct rf_named_kernel *names = NULL;
    size_t count = 0;
    for (struct node *node = root.children; node; node = node->next) {
        add_up(node);
        RF_REPUSH(&nodes.arena, names, count, (struct rf_named_kernel){.sides = node->sides});
    }
    RF_NEED_MEMORY(!nodes.arena.exhausted, err);
    RF_TRY(rf_find_renames(names, count, stated, stated_count, err));
    const struct node *node = root.children;
    for (size_t i = 0; i < count && node; i++, node = node->next) {
        if (names[i].successor || names[i].has_predecessor)
            pair_renamed(out, &names[i]);
        else
            pair_name(out, node);
    }
    return out->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
