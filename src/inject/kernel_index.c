#include "inject/kernel_index.h"

/* Seeds and step numbers make fingerprints endless, and some programs build graphs without end. */
enum { MOST_FINGERPRINTS_OF_A_SHAPE = 64, MOST_GROUPS = 200000, MOST_GRAPHS = 20000 };

pthread_mutex_t rf_index_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct rf_arena arena;
    struct rf_shape *shapes;
    struct rf_launch_group *groups;
    struct rf_cuda_graph *graphs;
    struct rf_cuda_graph *graphs_by_cupti_id;
    uint32_t graph_count;
} known;

struct rf_shape *rf_index_shape(struct rf_kernel_name *name, struct rf_shape_entry dimensions)
{
    if (!name)
        return NULL;
    dimensions.name = name->id;
    struct rf_shape *shape =
        RF_ITEM_FOR(&known.arena, known.shapes, &dimensions, sizeof dimensions);
    if (!shape || shape->id)
        return shape;
    shape->name = name;
    shape->id = HASH_COUNT(known.shapes);
    rf_journal_add(RF_ENTRY_SHAPE, &dimensions, NULL);
    return shape;
}

void rf_index_resources(struct rf_shape *shape, uint32_t registers, uint32_t static_shared_bytes)
{
    const struct rf_resources_entry entry = {shape->id, registers, static_shared_bytes};
    if (!shape->has_resources)
        rf_journal_add(RF_ENTRY_RESOURCES, &entry, NULL);
    shape->has_resources = true;
}

/* Gives NULL if it is new and may not be added. */
static struct rf_launch_group *group_of(struct rf_shape *shape, struct rf_group_entry key,
                                        bool may_add)
{
    struct rf_launch_group *group;
    key.shape = shape->id;
    HASH_FIND(hh, known.groups, &key, sizeof key, group);
    if (group || !may_add || !(group = RF_ITEM_FOR(&known.arena, known.groups, &key, sizeof key)))
        return group;
    group->key = key;
    group->shape = shape;
    group->id = HASH_COUNT(known.groups);
    rf_journal_add(RF_ENTRY_GROUP, &group->key, NULL);
    shape->fingerprints += key.kind == RF_GROUP_BY_ARGUMENTS;
    return group;
}

struct rf_launch_group *rf_index_pool(struct rf_shape *shape)
{
    return shape ? group_of(shape, (struct rf_group_entry){.kind = RF_GROUP_POOL}, true) : NULL;
}

struct rf_launch_group *rf_index_group(struct rf_shape *shape,
                                       const struct rf_launch_identity *identity)
{
    if (!shape)
        return NULL;
    const struct rf_group_entry key = {.kind = RF_GROUP_BY_ARGUMENTS,
                                       .key = identity->fingerprint,
                                       .function = identity->function};
    const bool has_room = shape->fingerprints < MOST_FINGERPRINTS_OF_A_SHAPE &&
                          HASH_COUNT(known.groups) < MOST_GROUPS;
    struct rf_launch_group *group = group_of(shape, key, has_room);
    return group ? group : rf_index_pool(shape);
}

struct rf_launch_group *rf_index_node(struct rf_shape *shape, struct rf_cuda_graph *graph,
                                      uint64_t node)
{
    if (!shape)
        return NULL;
    const struct rf_group_entry key = {
        .kind = RF_GROUP_GRAPH_NODE, .graph = graph->id, .key = node};
    const unsigned groups_before = HASH_COUNT(known.groups);
    struct rf_launch_group *group = group_of(shape, key, groups_before < MOST_GROUPS);
    graph->nodes += HASH_COUNT(known.groups) - groups_before;
    if (!graph->first_node)
        graph->first_node = group;
    graph->communicates |= shape->name->communicates || shape->name->awaits_host;
    graph->is_selected |= shape->name->is_selected;
    return group ? group : rf_index_pool(shape);
}

struct rf_cuda_graph *rf_index_graph_of_record(uint32_t cupti_id)
{
    struct rf_cuda_graph *graph;
    HASH_FIND(by_cupti_id, known.graphs_by_cupti_id, &cupti_id, sizeof cupti_id, graph);
    return graph;
}

static struct rf_cuda_graph *find_graph(CUgraphExec handle)
{
    struct rf_cuda_graph *graph;
    HASH_FIND_PTR(known.graphs, &handle, graph);
    return graph;
}

struct rf_cuda_graph *rf_index_graph(CUgraphExec handle)
{
    struct rf_cuda_graph *graph = find_graph(handle);
    if (graph || !handle || known.graph_count == MOST_GRAPHS)
        return graph;
    uint32_t cupti_id = 0;
    pthread_mutex_unlock(&rf_index_lock);
    const bool has_id = rf_host.cupti.cuptiGetGraphExecId &&
                        rf_host.cupti.cuptiGetGraphExecId(handle, &cupti_id) == CUPTI_SUCCESS;
    pthread_mutex_lock(&rf_index_lock);
    graph = RF_ITEM_FOR(&known.arena, known.graphs, &handle, sizeof(CUgraphExec));
    if (!graph || graph->id)
        return graph;
    graph->cupti_id = cupti_id;
    graph->id = ++known.graph_count;
    if (has_id && !rf_index_graph_of_record(cupti_id))
        HASH_ADD(by_cupti_id, known.graphs_by_cupti_id, cupti_id, sizeof cupti_id, graph);
    return graph;
}

void rf_index_doubt_graph(CUgraphExec handle)
{
    struct rf_cuda_graph *graph = find_graph(handle);
    if (!graph)
        return;
    graph->is_known = false;
    graph->is_updated = true;
}

/* It is not freed, since its records may still be on their way. */
void rf_index_forget_graph(CUgraphExec handle)
{
    struct rf_cuda_graph *graph = find_graph(handle);
    if (graph)
        HASH_DEL(known.graphs, graph);
}
