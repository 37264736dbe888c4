/* What NCCL's own NVTX ranges, and their payloads, say of its collectives. */
#pragma once

#include "import/trace/trace.h"

/* Zeroed, it has seen nothing. */
struct rf_nccl_ranges {
    struct rf_arena arena;
    struct rf_nccl_thread *threads;
    struct rf_nccl_communicator *communicators;
};

/* The collective that kernels launched in this range perform, or NULL. It lasts until the next
 * call. `payload` is JSON, or "". Give it each thread's ranges in order: calls between
 * ncclGroupStart and ncclGroupEnd launch nothing until that ends. */
const struct rf_trace_collective *rf_nccl_range(struct rf_nccl_ranges *ranges, int64_t thread,
                                                const char *name, const char *payload);

void rf_nccl_ranges_free(struct rf_nccl_ranges *ranges);
