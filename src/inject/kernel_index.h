/* The kernels of this process, by name, launch shape and group. Each is entered in the journal when
 * first seen. Callers hold the lock, and get NULL when memory is exhausted. */
#pragma once

#include "base/hash_table.h"
#include "inject/launch_call.h"

struct rf_kernel_name {
    UT_hash_handle hh; /* its key is the symbol */
    uint32_t id;
    bool communicates;
    bool awaits_host;
    bool is_selected;
    bool has_loose_arguments;
    int likely_set;        /* the last further one that found tensor work */
    unsigned first_counts; /* of its groups, made before they had proved to matter */
};

struct rf_launch_identity {
    struct rf_kernel_name *name; /* NULL if the driver cannot tell it */
    uint32_t function;           /* Triton and XLA give different code the same name */
    uint64_t fingerprint;
};

/* Compiles the patterns of the settings. */
void rf_names_open(void);

/* `symbol` may be NULL. Lets go of the lock while it asks the driver, since CUPTI may hold a lock
 * of its own while it waits for ours. */
struct rf_launch_identity rf_identify_launch(const struct rf_launch_call *launch,
                                             const char *symbol);

/* NULL when memory is exhausted. */
struct rf_kernel_name *rf_name_of_record(const char *symbol);

/* Code was unloaded, so any handle may now be another function's. Needs no lock. */
void rf_names_doubt_handles(void);

enum { RF_MAX_COUNTS = 8, RF_MAX_FAILURES = 2 }; /* of one group's surveys */

struct rf_shape {
    UT_hash_handle hh;
    uint32_t id;
    struct rf_kernel_name *name;
    unsigned fingerprints;
    unsigned lone_counts; /* of groups that were never launched again */
    bool has_resources;
    const struct rf_survey *first_survey;
    unsigned surveyed_groups;
    bool has_unlike_surveys;
};

/* What stood in the way of counting a group or a graph. */
struct rf_setbacks {
    const char *obstacle; /* the last one that was told */
    unsigned failures;
};

struct rf_launch_group {
    UT_hash_handle hh;
    struct rf_group_entry key;
    uint32_t id;
    struct rf_shape *shape;
    uint64_t launches;
    bool is_lone_count;
    struct rf_setbacks setbacks;
    bool is_routine; /* the program times it, but not as an autotuner would */
    unsigned seconds_timed;
    uint32_t last_second_timed;
    unsigned counts; /* its surveys */
    double counted_s[RF_MAX_COUNTS];
    struct rf_survey *surveys[RF_MAX_COUNTS];
    uint32_t surveyed_device; /* last */
    bool may_be_owed;
    uint64_t next_owed_launch;
    unsigned misses; /* further sets that fitted no survey */
    rf_set_mask failed_sets;
    /* Since the last survey: traced time, and the part of it that no count stands for. */
    double traced_s;
    double unexplained_s;
    unsigned unexplained_launches;
};

struct rf_cuda_graph {
    UT_hash_handle hh; /* by its handle */
    UT_hash_handle by_cupti_id;
    uint32_t cupti_id; /* or 0 */
    uint32_t id;
    uint64_t traced_launches;
    uint64_t records;
    unsigned nodes;
    const struct rf_launch_group *first_node;
    uint64_t awaited_launches;
    struct rf_nvtx_range *last_range;
    bool communicates;
    bool is_selected;
    bool is_known;   /* a whole launch of it has been seen */
    bool is_updated; /* since its last traced launch */
    unsigned traced_updates;
    struct rf_setbacks setbacks;
    unsigned counts;
    uint64_t launches_at_count;
    double counted_s; /* the sum over its kernels */
    double traced_s;
};

extern pthread_mutex_t rf_index_lock;

struct rf_shape *rf_index_shape(struct rf_kernel_name *name, struct rf_shape_entry dimensions);
void rf_index_resources(struct rf_shape *shape, uint32_t registers, uint32_t static_shared_bytes);

/* Past the limits on groups, these two give the shape's pool. */
struct rf_launch_group *rf_index_group(struct rf_shape *shape,
                                       const struct rf_launch_identity *identity);
struct rf_launch_group *rf_index_node(struct rf_shape *shape, struct rf_cuda_graph *graph,
                                      uint64_t node);
struct rf_launch_group *rf_index_pool(struct rf_shape *shape);

/* Lets go of the lock while it asks CUPTI about a new one. */
struct rf_cuda_graph *rf_index_graph(CUgraphExec handle);
struct rf_cuda_graph *rf_index_graph_of_record(uint32_t cupti_id);

/* An update may have given it other kernels. */
void rf_index_doubt_graph(CUgraphExec handle);

/* The driver will reuse the handle. */
void rf_index_forget_graph(CUgraphExec handle);
