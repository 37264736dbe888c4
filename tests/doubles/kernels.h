/* rafter's own kernels, which the driver's double executes from their PTX. */
#ifndef SIM_KERNELS_H
#define SIM_KERNELS_H

#include "ptx/ptx.h"
#include "sim.h"

/* A launch of at most so many blocks is executed whole. Of a larger one, only the warps or blocks
 * whose output is read are, and the work of the rest is taken from three blocks. */
enum { SIM_WHOLE_LAUNCH_BLOCKS = 8, SIM_MOST_PARAMETER_WORDS = 12 };

struct sim_span {
    uint64_t begin, end;
};

/* Where a launch writes, in bytes from one of its parameters. */
struct sim_footprint {
    struct sim_span stored, added;
    uint64_t block_bytes, warp_bytes; /* from one's first store to the next one's */
};

/* What launches have in common that differ only in their pointers. */
struct sim_outline {
    uint64_t parameters[SIM_MOST_PARAMETER_WORDS]; /* a pointer is 1 */
    unsigned blocks, threads;
    struct ptx_tally tally;
    bool depends_on_memory;
    struct sim_footprint footprints[SIM_MOST_PARAMETER_WORDS];
    const struct sim_outline *next;
};

struct sim_code {
    const char *name;
    struct ptx_kernel *kernel;
    bool is_fill;
    const struct sim_outline *outlines, *last_used;
    struct sim_code *next;
};

/* A launch, with memory as it was at that time. */
struct sim_launch {
    struct sim_code *code;
    const struct sim_outline *outline;
    uint64_t serial;
    unsigned blocks, threads;
    uint64_t parameters[SIM_MOST_PARAMETER_WORDS];
    struct sim_allocation buffers[SIM_MOST_PARAMETER_WORDS]; /* empty where there is no pointer */
    uint64_t cycles, nanoseconds;
    int agreeing_samples; /* of a fill; -1 once one has differed */
};

/* kernels.c. A function that the kept PTX lacks is not rafter's. The name must last. */
void sim_note_function(const char *name, int sm_version);

/* kernel_effects.c */
void sim_find_outline(struct sim_launch *launch);
void sim_write_effects(const struct sim_launch *launch);

/* Whether the parameter points to memory that the launch can only read. */
bool sim_is_input(const struct sim_launch *launch, size_t parameter);

#endif
