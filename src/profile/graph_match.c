/* Which sample of a counted graph belongs to which of its kernels. CUPTI gives a sample no name,
 * and does not promise an order. */
#include "profile/build_run.h"

struct node {
    size_t position; /* among the matches */
    const struct rf_recorded_group *group;
    double blocks;
    double warps;
    uint64_t place; /* in the order that is being tried */
};

static struct node node_of(const struct rf_recording *r, size_t position, uint32_t group)
{
    const struct rf_shape_entry *shape = &r->shapes[r->groups[group].key.shape].dimensions;
    const double blocks = (double)shape->grid[0] * shape->grid[1] * shape->grid[2];
    const double threads = (double)shape->block[0] * shape->block[1] * shape->block[2];
    return (struct node){position, &r->groups[group], blocks, blocks * ceil(threads / 32), 0};
}

static bool has_shape_of(const struct rf_sample *sample, const struct node *node)
{
    return rf_counters_get(&sample->counters, RF_BLOCKS_METRIC) == node->blocks &&
           rf_counters_get(&sample->counters, RF_WARPS_METRIC) == node->warps;
}

static int by_place(const void *a, const void *b)
{
    return RF_COMPARE(((const struct node *)a)->place, ((const struct node *)b)->place);
}

static bool fits_in_order(const struct node *nodes, size_t count,
                          const struct rf_counted_launch *launch)
{
    bool fits = count == launch->sample_count;
    for (size_t i = 0; fits && i < count; i++)
        fits = has_shape_of(&launch->samples[i], &nodes[i]);
    return fits;
}

/* An order holds if it gives every kernel a sample with its blocks and warps. Where two orders
 * hold and differ on a kernel's work, the kernel gets none. Returns whether any held. */
static bool match_by_order(struct node *nodes, size_t count, const struct rf_counted_launch *launch,
                           struct rf_node_match *matches)
{
    enum { BY_NODE_ID, BY_START };
    bool has_held = false;
    for (int order = BY_NODE_ID; order <= BY_START; order++) {
        RF_EACH (node, nodes, count)
            node->place = order == BY_START ? node->group->first_start_ns : node->group->key.key;
        qsort(nodes, count, sizeof *nodes, by_place);
        if (!fits_in_order(nodes, count, launch))
            continue;
        for (size_t i = 0; i < count; i++) {
            const struct rf_sample **sample = &matches[nodes[i].position].sample;
            if (!has_held)
                *sample = &launch->samples[i];
            else if (!rf_samples_agree(*sample, &launch->samples[i]))
                *sample = NULL;
        }
        has_held = true;
    }
    return has_held;
}

/* With no order, all the samples that have the kernel's shape must show the same work. */
static const struct rf_sample *match_by_shape(const struct node *node,
                                              const struct rf_counted_launch *launch)
{
    const double mean_s = rf_ratio(node->group->traced_s, (double)node->group->traced_launches);
    const struct rf_sample *nearest = NULL;
    RF_EACH (sample, launch->samples, launch->sample_count) {
        if (!has_shape_of(sample, node))
            continue;
        if (nearest && !rf_samples_agree(nearest, sample))
            return NULL;
        if (!nearest || fabs(sample->seconds - mean_s) < fabs(nearest->seconds - mean_s))
            nearest = sample;
    }
    return nearest;
}

struct rf_node_match *rf_graph_match(struct rf_recording *r, const struct rf_counted_launch *launch,
                                     size_t *count)
{
    const size_t most = launch->of.kernels;
    struct rf_node_match *matches = rf_arena_alloc(&r->arena, most * sizeof *matches);
    struct node *nodes = rf_arena_alloc(&r->arena, most * sizeof *nodes);
    *count = 0;
    if (!matches || !nodes)
        return NULL;
    for (uint32_t group = 1; group < launch->group_count && *count < most; group++) {
        if (r->groups[group].key.graph != launch->of.graph)
            continue;
        nodes[*count] = node_of(r, *count, group);
        matches[(*count)++].group = group;
    }
    if (!match_by_order(nodes, *count, launch, matches))
        for (size_t i = 0; i < *count; i++)
            matches[nodes[i].position].sample = match_by_shape(&nodes[i], launch);
    return matches;
}
