#include "analysis/pairs.h"

#include "analysis/group.h"
#include "base/hash_table.h"

/* Kernels are gathered by name, within that by launch shape, and within that by work. */
struct node {
    UT_hash_handle hh;
    struct node *children;
    struct rf_side sides[2];
    double weighted_squares[2]; /* launches x their mean time squared */
    double records[2];
    bool is_paired;
    char key[];
};

static struct node *child_of(struct rf_arena *arena, struct node **table, const char *key,
                             size_t length)
{
    struct node *node;
    HASH_FIND(hh, *table, key, length, node);
    if (node || !(node = rf_arena_alloc(arena, sizeof *node + length + 1)))
        return node;
    memcpy(node->key, key, length);
    HASH_ADD_KEYPTR(hh, *table, node->key, length, node);
    arena->exhausted |= !RF_WAS_ADDED(node);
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

static void add_kernel(struct rf_arena *arena, struct node **names, int which,
                       const struct rf_group *group)
{
    const struct rf_kernel *k = group->kernel;
    double ops;
    const struct rf_side side = side_of(group, &ops);
    char shape_key[160];
    char work_key[32];
    rf_format(shape_key, sizeof shape_key, "%s %s", k->grid ? k->grid : "",
              k->block ? k->block : "");
    rf_format(work_key, sizeof work_key, "%.1e", ops / group->launches);
    struct node *name = child_of(arena, names, k->name, strlen(k->name));
    struct node *shape =
        name ? child_of(arena, &name->children, shape_key, strlen(shape_key)) : NULL;
    struct node *work =
        shape ? child_of(arena, &shape->children, work_key, strlen(work_key)) : NULL;
    if (!work)
        return;
    add_side(&work->sides[which], &side);
    work->weighted_squares[which] += side.seconds * side.seconds / side.launches;
    work->records[which]++;
}

/* Differences between problem sizes are not noise, so deviations are taken within each. */
static void add_up(struct node *name)
{
    for (struct node *shape = name->children; shape; shape = shape->hh.next) {
        for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
            for (struct node *work = shape->children; work; work = work->hh.next) {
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
        HASH_CLEAR(hh, shape->children);
    }
}

static void add_pair(struct rf_pairs *pairs, const struct node *before, const struct node *after,
                     int kinship)
{
    struct rf_pair *grown = rf_arena_grow(&pairs->arena, pairs->items, pairs->count, sizeof *grown);
    if (!grown)
        return;
    pairs->items = grown;
    grown[pairs->count++] =
        (struct rf_pair){{before->sides[RF_BEFORE], after->sides[RF_AFTER]}, kinship};
}

/* If each run has a shape that the other lacks, the kernel was retiled, and a shape that both have
 * may now serve another problem. */
static void pair_name(struct rf_pairs *pairs, struct node *name)
{
    bool lacks_one[2] = {false, false};
    for (const struct node *shape = name->children; shape; shape = shape->hh.next)
        for (int which = RF_BEFORE; which <= RF_AFTER; which++)
            lacks_one[which] |= !shape->sides[which].kernel;
    name->is_paired = true;
    if (lacks_one[RF_BEFORE] && lacks_one[RF_AFTER]) {
        add_pair(pairs, name, name, RF_OTHER_SHAPE);
        return;
    }
    for (const struct node *shape = name->children; shape; shape = shape->hh.next)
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

struct stem {
    UT_hash_handle hh;
    struct node *names[2];
    size_t counts[2];
};

/* Tile sizes are often template arguments. A template is paired only if each run has it once. */
static void pair_templates(struct rf_pairs *pairs, struct node *names)
{
    struct stem *stems = NULL;
    struct stem *stem;
    for (struct node *name = names; name; name = name->hh.next) {
        const size_t length = strcspn(name->key, "<");
        HASH_FIND(hh, stems, name->key, length, stem);
        if (!stem && (stem = rf_arena_alloc(&pairs->arena, sizeof *stem)))
            HASH_ADD_KEYPTR(hh, stems, name->key, length, stem);
        for (int which = RF_BEFORE; stem && which <= RF_AFTER; which++) {
            stem->counts[which] += name->sides[which].kernel != NULL;
            stem->names[which] = name->sides[which].kernel ? name : stem->names[which];
        }
    }
    for (stem = stems; stem; stem = stem->hh.next) {
        struct node **both = stem->names;
        if (stem->counts[RF_BEFORE] != 1 || stem->counts[RF_AFTER] != 1 || both[0] == both[1] ||
            !differ_only_in_numbers(both[0]->key, both[1]->key))
            continue;
        add_pair(pairs, both[RF_BEFORE], both[RF_AFTER], RF_OTHER_TEMPLATE);
        both[RF_BEFORE]->is_paired = both[RF_AFTER]->is_paired = true;
    }
    HASH_CLEAR(hh, stems);
}

enum rf_status rf_pairs_build(const struct rf_plans *plans, const struct rf_run *before,
                              const struct rf_run *after, struct rf_pairs *out,
                              struct rf_error *err)
{
    const struct rf_run *const runs[] = {before, after};
    struct node *names = NULL;
    *out = (struct rf_pairs){0};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
        for (size_t i = 0; i < runs[which]->kernel_count && !rf_run_is_bench(runs[which]); i++) {
            const struct rf_group group = rf_group_of(plans, runs[which], i);
            const bool is_probe = rf_run_is_profile(runs[which]) && group.kernel->process < 0;
            if (!is_probe && group.seconds > 0 && group.launches > 0)
                add_kernel(&out->arena, &names, which, &group);
        }
    }
    for (struct node *name = names; name; name = name->hh.next)
        add_up(name);
    pair_templates(out, names);
    for (struct node *name = names; name; name = name->hh.next) {
        if (!name->is_paired)
            pair_name(out, name);
        HASH_CLEAR(hh, name->children);
    }
    HASH_CLEAR(hh, names);
    return out->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
