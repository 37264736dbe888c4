/* An interpreter for the PTX that nvcc makes of rafter's kernels. It refuses all else. It can
 * prove work, addresses and results, and says nothing of speed, rounding or memory ordering. */
#ifndef PTX_H
#define PTX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PTX_WARP = 32, PTX_MOST_THREADS = 256 };

struct ptx_error {
    char message[256];
};

struct ptx_traits {
    size_t parameter_bytes;
    bool needs_block;      /* its warps work together, so none can run alone */
    bool blocks_are_alike; /* no stored value is made from the block's number */
};

/* The work that some threads did. */
struct ptx_tally {
    const char *type;        /* "fp32", "bf16", "int8"; NULL for no arithmetic */
    const char *instruction; /* "fma", "mma" or "wgmma" */
    bool is_sparse, is_acc16;
    double ops;
    double loaded_bytes, past_l1_bytes, shared_loaded_bytes, stored_bytes;
};

struct ptx_run {
    const void *parameters;
    unsigned blocks, block;
    unsigned first_thread, threads; /* whole warps */
    uint64_t cycles, nanoseconds;   /* that pass from one reading of a clock to the next */

    /* Executes only what decides branches, the addresses of stores, and atomic additions. That is
     * enough for the tally, and quick however long the loops are. Stored words are then zero. */
    bool is_outline;

    /* Global memory. */
    uint32_t (*load)(void *user, uint64_t address);
    void (*store)(void *user, uint64_t address, uint32_t word);
    void (*add)(void *user, uint64_t address, uint64_t addend);
    void *user;
};

/* Reads the entry of this name. NULL if it is refused. The caller frees it with free. */
struct ptx_kernel *ptx_parse(const char *text, const char *name, struct ptx_error *error);

struct ptx_traits ptx_traits(const struct ptx_kernel *kernel);

/* Adds to the tally, which may be NULL. False if the code did something undefined. */
bool ptx_execute(const struct ptx_kernel *kernel, const struct ptx_run *run,
                 struct ptx_tally *tally, struct ptx_error *error);

#endif
