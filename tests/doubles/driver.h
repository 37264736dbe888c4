/* Shared by the files of the driver's double. */
#ifndef SIM_DRIVER_H
#define SIM_DRIVER_H

#include <cuda.h>
#include <cupti_driver_cbid.h>

#include "sim.h"

struct CUctx_st {
    int retains;
    CUdevice device;
    uint32_t id;
    struct sim_queue queue; /* of the default stream, and of those that wait for it */
};

struct CUstream_st {
    CUcontext context;
    struct sim_queue *queue;
    struct sim_queue own_queue;
    CUgraph capture;
    struct CUstream_st *next;
};

struct CUfunc_st {
    const char *name;
    bool is_kernel; /* its handle is a CUkernel */
    struct sim_parameter {
        size_t offset, bytes;
    } parameters[32];
    size_t parameter_count;
    unsigned legacy_block[3];
};

/* Starts every call that needs a current context. Faults stick, as they do in the driver. */
#define ENTER_CONTEXT_AS(call)                \
    SIM_LOCKED();                             \
    const CUresult entered = sim_enter(call); \
    if (entered != CUDA_SUCCESS)              \
    return entered
#define ENTER_CONTEXT() ENTER_CONTEXT_AS(__func__)

/* The whole of a call that CUPTI has a callback for. */
#define RETURN_TRACED(name, arguments, symbol, body)                                            \
    struct sim_call traced = sim_call_begin(CUPTI_DRIVER_TRACE_CBID_##name, arguments, symbol); \
    return sim_call_end(&traced, body)

CUresult sim_enter(const char *call);
CUcontext sim_context(void);
struct sim_call sim_call_begin(uint32_t id, const void *arguments, const char *symbol);
CUresult sim_call_end(struct sim_call *call, CUresult result);

/* Reports work that has just been queued. */
void sim_trace(struct sim_activity activity, double start_s);

/* Makes the stream's queue the one in use, and resolves the default streams' handles. */
CUstream sim_choose_stream(CUstream stream);
void sim_finish_context(CUcontext context);

/* Streams, events, modules and pinned buffers that have not been given back. */
extern _Atomic int sim_live_handles;

#endif
