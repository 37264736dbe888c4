/* libcuda: streams, events and waiting. */
#include <cupti.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver.h"

/* The name that the header's macro gives a call. */
#define TEXT_OF(call) QUOTED(call)
#define QUOTED(call) #call

struct CUevent_st {
    double recorded_s; /* negative until recorded */
    bool has_timing;
    bool is_of_context;
    const struct sim_queue *held_queue; /* if it came after a kernel that awaits its peer */
};

static CUstream streams; /* never freed, so that a destroyed one's work still ends */

static CUstream new_stream(bool has_own_queue)
{
    CUstream stream = sim_allocate(sizeof *stream);
    *stream = (struct CUstream_st){.context = sim_context(), .next = streams};
    stream->queue = has_own_queue ? &stream->own_queue : &stream->context->queue;
    return streams = stream;
}

CUstream sim_choose_stream(CUstream stream)
{
    static _Thread_local CUstream defaults[2];
    const bool is_per_thread = stream == CU_STREAM_PER_THREAD;
    if (!stream || stream == CU_STREAM_LEGACY || is_per_thread) {
        if (!defaults[is_per_thread] || defaults[is_per_thread]->context != sim_context())
            defaults[is_per_thread] = new_stream(is_per_thread);
        stream = defaults[is_per_thread];
    }
    SIM_REQUIRE(stream->context == sim_context(), "a stream of another context");
    sim_use_queue(stream->queue);
    return stream;
}

static void require_no_capture(const char *call)
{
    for (CUstream stream = streams; stream; stream = stream->next)
        SIM_REQUIRE(!stream->capture, "%s while a stream is being captured", call);
}

void sim_require_quiet(const char *call)
{
    SIM_LOCKED();
    require_no_capture(call);
    for (CUstream stream = streams; stream; stream = stream->next)
        SIM_REQUIRE(!stream->queue->awaits_peer, "%s while a kernel awaits its peer", call);
}

void sim_peer_arrives(void)
{
    SIM_LOCKED();
    for (CUstream stream = streams; stream; stream = stream->next)
        stream->queue->awaits_peer = false;
}

void sim_finish_context(CUcontext context)
{
    SIM_LOCKED();
    sim_host_reaches(context->queue.free_at_s);
    for (CUstream stream = streams; stream; stream = stream->next)
        if (stream->context == context)
            sim_host_reaches(stream->queue->free_at_s);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER_CONTEXT();
    *phStream = new_stream(Flags & CU_STREAM_NON_BLOCKING);
    sim_live_handles++;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    ENTER_CONTEXT();
    SIM_REQUIRE(hStream, "destroying the default stream");
    sim_live_handles--;
    return CUDA_SUCCESS;
}

static CUresult wait_for_stream(CUstream stream)
{
    ENTER_CONTEXT_AS("cuStreamSynchronize");
    stream = sim_choose_stream(stream);
    SIM_REQUIRE(!stream->capture && !stream->queue->awaits_peer, "a wait that cannot end");
    sim_host_reaches(sim_now_s());
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    RETURN_TRACED(cuStreamSynchronize, NULL, NULL, wait_for_stream(hStream));
}

static CUresult wait_for_context(void)
{
    ENTER_CONTEXT_AS("cuCtxSynchronize");
    sim_require_quiet("cuCtxSynchronize");
    sim_finish_context(sim_context());
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    RETURN_TRACED(cuCtxSynchronize, NULL, NULL, wait_for_context());
}

static CUresult create_event(CUevent *phEvent, unsigned Flags)
{
    ENTER_CONTEXT_AS("cuEventCreate");
    *phEvent = sim_allocate(sizeof **phEvent);
    **phEvent = (struct CUevent_st){-1, .has_timing = !(Flags & CU_EVENT_DISABLE_TIMING)};
    sim_live_handles++;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    const cuEventCreate_params arguments = {phEvent, Flags};
    RETURN_TRACED(cuEventCreate, &arguments, NULL, create_event(phEvent, Flags));
}

static CUresult destroy_event(CUevent hEvent)
{
    free(hEvent);
    sim_live_handles--;
    ENTER_CONTEXT_AS("cuEventDestroy_v2");
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    const cuEventDestroy_v2_params arguments = {hEvent};
    RETURN_TRACED(cuEventDestroy_v2, &arguments, NULL, destroy_event(hEvent));
}

static CUresult record_event(CUevent hEvent, CUstream hStream)
{
    ENTER_CONTEXT_AS("cuEventRecord");
    const struct CUstream_st *stream = sim_choose_stream(hStream);
    SIM_REQUIRE(!stream->capture, "an event in a graph is not simulated");
    SIM_REQUIRE(!sim_observer, "timing a counted launch");
    if (sim_profiler_has_started && hEvent->has_timing)
        sim_log("timed after counting");
    if (sim_setting("EVENT_RECORD_S"))
        sim_idle(sim_number("EVENT_RECORD_S", 0));
    hEvent->recorded_s = sim_now_s();
    hEvent->held_queue = stream->queue->awaits_peer ? stream->queue : NULL;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    const cuEventRecord_params arguments = {hEvent, hStream};
    RETURN_TRACED(cuEventRecord, &arguments, NULL, record_event(hEvent, hStream));
}

/* DOUBLE_QUEUED_MS is the real time that the context's queued work takes. */
CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent)
{
    ENTER_CONTEXT();
    require_no_capture(__func__);
    *hEvent = (struct CUevent_st){hCtx->queue.free_at_s, .is_of_context = true};
    for (CUstream stream = streams; stream; stream = stream->next) {
        if (stream->context != hCtx)
            continue;
        hEvent->recorded_s = fmax(hEvent->recorded_s, stream->queue->free_at_s);
        hEvent->held_queue = stream->queue->awaits_peer ? stream->queue : hEvent->held_queue;
    }
    usleep((useconds_t)(1000 * sim_number("QUEUED_MS", 0)));
    return CUDA_SUCCESS;
}

/* Time passes while the host polls. */
CUresult cuEventQuery(CUevent hEvent)
{
    const double poll_s = hEvent->is_of_context ? INFINITY : sim_is_injected ? 1e-3 : 2e-6;
    ENTER_CONTEXT();
    require_no_capture(__func__);
    if (hEvent->held_queue && hEvent->held_queue->awaits_peer)
        return CUDA_ERROR_NOT_READY;
    if (hEvent->recorded_s <= sim_host_s())
        return CUDA_SUCCESS;
    sim_host_reaches(fmin(hEvent->recorded_s, sim_host_s() + poll_s));
    return CUDA_ERROR_NOT_READY;
}

static CUresult wait_for_event(CUevent event)
{
    ENTER_CONTEXT_AS("cuEventSynchronize");
    if (sim_setting("REAL_TIME") && event->recorded_s > sim_host_s())
        usleep((useconds_t)(1e6 * (event->recorded_s - sim_host_s())));
    sim_host_reaches(event->recorded_s);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    RETURN_TRACED(cuEventSynchronize, NULL, NULL, wait_for_event(hEvent));
}

static CUresult time_between(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    ENTER_CONTEXT_AS(TEXT_OF(cuEventElapsedTime));
    if (hStart->recorded_s < 0 || hEnd->recorded_s < 0 || !hStart->has_timing || !hEnd->has_timing)
        return CUDA_ERROR_INVALID_HANDLE;
    if (hStart->recorded_s > sim_host_s() || hEnd->recorded_s > sim_host_s())
        return CUDA_ERROR_NOT_READY;
    const double resolution_ms = 0.0005;
    *pMilliseconds = (float)(round((hEnd->recorded_s - hStart->recorded_s) * 1e3 / resolution_ms) *
                             resolution_ms);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    const cuEventElapsedTime_params arguments = {pMilliseconds, hStart, hEnd};
    RETURN_TRACED(cuEventElapsedTime, &arguments, NULL, time_between(pMilliseconds, hStart, hEnd));
}
