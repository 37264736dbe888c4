#include "analysis/kernel_pairs.h"

#include "analysis/launch_group.h"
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
    bool is_paired;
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
    for (int path = 0; path < RF_PATH_COUNT; path++)
        total->ops[path] += more->ops[path];
}

static struct rf_side side_of(const struct rf_group *group, double *all_ops)
{
    struct rf_side side = {
        .kernel = group->kernel, .launches = group->launches, .seconds = group->seconds};
    const double dram_bytes = rf_group_bytes(group, RF_DRAM, NULL);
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

static void add_pair(struct rf_pairs *pairs, const struct node *before, const struct node *after,
                     int kinship)
{
    const struct rf_pair pair = {{before->sides[RF_BEFORE], after->sides[RF_AFTER]}, kinship};
    RF_REPUSH(&pairs->arena, pairs->items, pairs->count, pair);
}

/* If each run has a shape that the other lacks, the kernel was retiled, and a shape that both have
 * may now serve another problem. */
static void pair_name(struct rf_pairs *pairs, struct node *name)
{
    bool lacks_one[2] = {false, false};
    for (const struct node *shape = name->children; shape; shape = shape->next)
        for (int which = RF_BEFORE; which <= RF_AFTER; which++)
            lacks_one[which] |= !shape->sides[which].kernel;
    if (lacks_one[RF_BEFORE] && lacks_one[RF_AFTER]) {
        add_pair(pairs, name, name, RF_OTHER_SHAPE);
        return;
    }
    for (const struct node *shape = name->children; shape; shape = shape->next)
        add_pair(pairs, shape, shape, RF_SAME_SHAPE);
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    for (;; a++, b++) {
        a += strspn(a, digits);
        b += strspn(b, digits);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The names that begin alike, up to their template arguments. */
struct stem {
    struct node *names[2];
    size_t counts[2];
};

static struct stem *stem_of(struct rf_kernel_map *stems, const struct node *name)
{
    const char *text =
        name->sides[name->sides[RF_BEFORE].kernel ? RF_BEFORE : RF_AFTER].kernel->name;
    const size_t length = strcspn(text, "<");
    char *stem = rf_arena_alloc(&stems->arena, length + 1);
    return stem
               ? rf_kernel_map_at(stems, (struct rf_kernel_key){.name = memcpy(stem, text, length)},
                                  sizeof(struct stem))
               : NULL;
}

/* Tile sizes are often template arguments. A template is paired only if each run has it once. */
static void pair_templates(struct rf_pairs *pairs, struct node *names)
{
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map stems = {0};
    struct stem *stem;
    for (struct node *name = names; name && (stem = stem_of(&stems, name)); name = name->next) {
        for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
            stem->counts[which] += name->sides[which].kernel != NULL;
            stem->names[which] = name->sides[which].kernel ? name : stem->names[which];
        }
    }
    for (struct node *name = names; name && (stem = stem_of(&stems, name)); name = name->next) {
        struct node *later = stem->names[RF_AFTER];
        if (stem->counts[RF_BEFORE] != 1 || stem->counts[RF_AFTER] != 1 || name == later ||
            !differ_only_in_numbers(name->sides[RF_BEFORE].kernel->name,
                                    later->sides[RF_AFTER].kernel->name))
            continue;
        add_pair(pairs, name, later, RF_OTHER_TEMPLATE);
        name->is_paired = later->is_paired = true;
    }
    pairs->arena.exhausted |= stems.arena.exhausted;
}

struct rf_pairs rf_pairs_of(const struct rf_run *before, const struct rf_run *after)
{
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
    struct rf_pairs pairs = {.arena.exhausted = nodes.arena.exhausted};
    struct node *names = nodes.arena.exhausted ? NULL : root.children;
    for (struct node *name = names; name; name = name->next)
        add_up(name);
    pair_templates(&pairs, names);
    for (struct node *name = names; name; name = name->next)
        if (!name->is_paired)
            pair_name(&pairs, name);
    return pairs;
}
