#include "analysis/kernel_pairs.h"

#include "analysis/attribute/stated_work.h"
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
    total->dram_bound_s += more->dram_bound_s;
    total->limiter = more->longest_s > total->longest_s ? more->limiter : total->limiter;
    total->longest_s = fmax(total->longest_s, more->longest_s);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        total->ops[path] += more->ops[path];
}

static void diagnose(struct rf_side *side, struct rf_group group, const struct rf_run *run,
                     const struct rf_roofs *roofs)
{
    const double least_busy_pct = 60;
    const struct rf_device *device = &run->devices[group.kernel->device];
    struct rf_activity activity = rf_no_activity;
    group.activity = rf_kernel_activity(group.kernel, &activity) ? &activity : NULL;
    side->sm_cycles = group.activity ? group.seconds * activity.of[RF_SM_CLOCK_HZ] : RF_UNKNOWN;
    side->memory_cycles =
        group.activity ? group.seconds * activity.of[RF_MEMORY_CLOCK_HZ] : RF_UNKNOWN;
    if (!roofs || strcmp(device->name, run->devices[0].name) != 0)
        return;
    rf_settle_assumed_path(&group, &roofs->spec);
    group.verdict = rf_judge(&group, roofs);
    const struct rf_kernel_facts facts = rf_kernel_facts(&group, device, roofs);
    side->limiter = rf_limiter_of(&facts);
    side->longest_s = group.seconds;
    if (facts.top == RF_UNIT_DRAM && facts.busy_pct[RF_UNIT_DRAM] >= least_busy_pct)
        side->dram_bound_s = group.seconds;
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

/* Nsight Compute drops namespaces by what else is in a report, so a kernel may have two spellings.
 */
struct spellings {
    const char *names[2];
    bool is_shared; /* by two kernels of one run */
};

static void list_spellings(struct rf_kernel_map *map, const struct rf_run *run, int which)
{
    RF_EACH (kernel, run->kernels, run->kernel_count) {
        struct spellings *s = rf_kernel_map_at(map, rf_kernel_key(kernel, RF_BY_NAME), sizeof *s);
        if (!s)
            return;
        s->is_shared |= s->names[which] && strcmp(s->names[which], kernel->name) != 0;
        s->names[which] = kernel->name;
    }
}

static const char *common_name(const struct rf_kernel_map *map, const struct rf_kernel *kernel)
{
    const struct spellings *s = rf_kernel_map_find(map, rf_kernel_key(kernel, RF_BY_NAME));
    return s && !s->is_shared && s->names[RF_BEFORE] ? s->names[RF_BEFORE] : kernel->name;
}

static void add_kernel(struct rf_kernel_map *nodes, struct node *root,
                       const struct rf_pair_query *query, int which, const struct rf_group *group,
                       const char *spelling)
{
    double ops;
    struct rf_side side = side_of(group, &ops);
    diagnose(&side, *group, query->runs[which], query->roofs[which]);
    struct rf_kernel_key key = rf_kernel_key(group->kernel, RF_BY_SHAPE);
    key.name = spelling;
    struct node *name = child_of(nodes, root, (struct rf_kernel_key){.name = spelling});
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

enum rf_status rf_pairs_find(const struct rf_pair_query *query, struct rf_pairs *out,
                             struct rf_error *err)
{
    *out = (struct rf_pairs){0};
    const struct rf_run *const *runs = query->runs;
    RF_AUTO(rf_kernel_map_free)
    struct rf_kernel_map spellings = {.joins_sources = true, .ignores_namespaces = true};
    list_spellings(&spellings, runs[RF_BEFORE], RF_BEFORE);
    list_spellings(&spellings, runs[RF_AFTER], RF_AFTER);
    RF_NEED_MEMORY(!spellings.arena.exhausted, err);
    RF_AUTO(rf_kernel_map_free) struct rf_kernel_map nodes = {.joins_sources = true};
    struct node root = {0};
    for (int which = RF_BEFORE; which <= RF_AFTER; which++) {
        for (size_t i = 0; i < runs[which]->kernel_count; i++) {
            const struct rf_group group = rf_group_of(runs[which], i);
            if (!group.kernel->is_probe && group.seconds > 0 && group.launches > 0)
                add_kernel(&nodes, &root, query, which, &group,
                           common_name(&spellings, group.kernel));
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
    RF_TRY(rf_find_renames(names, count, query->stated, query->stated_count, err));
    const struct node *node = root.children;
    for (size_t i = 0; i < count && node; i++, node = node->next) {
        if (names[i].successor || names[i].has_predecessor)
            pair_renamed(out, &names[i]);
        else
            pair_name(out, node);
    }
    return out->arena.exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
