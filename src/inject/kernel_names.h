/* The names of this process's kernels. Callers hold the index's lock. */
#pragma once

#include "base/hash_table.h"
#include "inject/launch_call.h"

struct rf_kernel_name {
    UT_hash_handle hh;
    uint32_t id;
    bool communicates;
    bool awaits_host;
    bool is_selected;
    bool has_loose_arguments;
    int likely_set;        /* the last further one that found tensor work */
    unsigned first_counts; /* of its groups, made before they had proved to matter */
    char symbol[];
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
