/* libcuda: allocations and copies. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static void *pinned;
static bool is_pinned_far;

/* Timing repeats one large copy, which needs doing only once. */
static const struct sim_write *mirrored_in_pinned;

static struct pinned_buffer {
    void *address;
    size_t bytes;
    void *saved;
    struct pinned_buffer *next;
} * pinned_buffers;

void sim_pinned_save(void)
{
    for (struct pinned_buffer *buffer = pinned_buffers; buffer; buffer = buffer->next)
        if (!buffer->saved)
            buffer->saved = memcpy(sim_allocate(buffer->bytes), buffer->address, buffer->bytes);
}

void sim_pinned_restore(void)
{
    for (struct pinned_buffer *buffer = pinned_buffers; buffer; buffer = buffer->next) {
        if (buffer->saved)
            memcpy(buffer->address, buffer->saved, buffer->bytes);
        free(buffer->saved);
        buffer->saved = NULL;
    }
}

static void forget_pinned(const void *address)
{
    SIM_LOCKED();
    struct pinned_buffer **link = &pinned_buffers;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    struct pinned_buffer *buffer = *link;
    SIM_REQUIRE(buffer, "freeing memory that was not pinned");
    *link = buffer->next;
    free(buffer->saved);
    free(buffer);
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER_CONTEXT();
    *free_bytes = (size_t)sim_memory_free_bytes();
    *total_bytes = (size_t)sim_card()->memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER_CONTEXT();
    uint64_t address;
    if (!sim_memory_allocate(bytesize, &address))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    ENTER_CONTEXT();
    sim_memory_free(dptr);
    return CUDA_SUCCESS;
}

/* Pages come from the socket that the caller runs on, and that is the wrong one if it can be. */
static bool may_run_far_from_card(void)
{
    cpu_set_t allowed;
    SIM_REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "no affinity");
    return sim_setting("NEAR_CPU") &&
           (CPU_COUNT(&allowed) > 1 || !CPU_ISSET((size_t)sim_number("NEAR_CPU", 0), &allowed));
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    ENTER_CONTEXT();
    is_pinned_far = may_run_far_from_card();
    *pp = pinned = sim_allocate(bytesize);
    struct pinned_buffer *buffer = sim_allocate(sizeof *buffer);
    *buffer = (struct pinned_buffer){.address = pinned, .bytes = bytesize, .next = pinned_buffers};
    pinned_buffers = buffer;
    mirrored_in_pinned = NULL;
    sim_log("pinned");
    sim_live_handles++;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    forget_pinned(p);
    free(p);
    pinned = NULL;
    sim_log("unpinned");
    sim_live_handles--;
    ENTER_CONTEXT();
    return CUDA_SUCCESS;
}

static uint32_t constant_word(const struct sim_write *write, uint64_t index)
{
    (void)index;
    return (uint32_t)write->values[0];
}

static CUresult fill(const char *call, CUdeviceptr device, unsigned word, size_t words,
                     CUstream stream)
{
    ENTER_CONTEXT_AS(call);
    sim_choose_stream(stream);
    const double start_s = sim_now_s();
    sim_write(device, 4 * words, "memset",
              (struct sim_write){.word = constant_word, .values = {word}});
    if (sim_is_injected)
        sim_execute((struct sim_work){.dram_written = 4.0 * (double)words, .is_copy = true});
    sim_trace((struct sim_activity){.kind = SIM_FILL}, start_s);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream)
{
    RETURN_TRACED(cuMemsetD32Async, NULL, NULL, fill(__func__, dstDevice, ui, N, hStream));
}

/* Takes the copy's time, and says whether its bytes still have to move. */
static bool begin_copy(const void *host, CUdeviceptr device, size_t bytes, CUstream stream)
{
    sim_choose_stream(stream);
    const double start_s = sim_now_s();
    const double link =
        sim_number("PCIE_WIDTH", 16) / 16 * exp2(sim_number("PCIE_GENERATION", 5) - 5);
    const double pinned_rate = is_pinned_far ? 25e9 : 40e9;
    sim_execute(
        (struct sim_work){.other_s = (double)bytes / (link * (host == pinned ? pinned_rate : 10e9)),
                          .is_copy = true});
    sim_trace((struct sim_activity){.kind = SIM_COPY}, start_s);
    return host != pinned || !mirrored_in_pinned ||
           sim_view(device, bytes).newest != mirrored_in_pinned;
}

static CUresult upload(const char *call, CUdeviceptr device, const void *host, size_t bytes,
                       CUstream stream)
{
    ENTER_CONTEXT_AS(call);
    if (begin_copy(host, device, bytes, stream))
        sim_write_bytes(device, host, bytes, host == pinned ? "upload" : "small upload");
    if (host == pinned)
        mirrored_in_pinned = sim_view(device, bytes).newest;
    return CUDA_SUCCESS;
}

static CUresult download(const char *call, void *host, CUdeviceptr device, size_t bytes,
                         CUstream stream)
{
    ENTER_CONTEXT_AS(call);
    if (!begin_copy(host, device, bytes, stream) ||
        (host == pinned && sim_is("DROP_OUTPUT", "download")))
        return CUDA_SUCCESS;
    memset(host, 0, bytes); /* for the sanitizers, which do not see into sim_read */
    sim_read(sim_view(device, bytes), host, bytes);
    if (host == pinned) {
        mirrored_in_pinned = sim_view(device, bytes).newest;
        ((unsigned char *)host)[bytes - 1] ^= sim_is("CORRUPT", "download") ? 0x40 : 0;
    }
    return CUDA_SUCCESS;
}

static CUresult waited_for(CUresult result)
{
    SIM_LOCKED();
    sim_host_reaches(sim_now_s());
    return result;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    RETURN_TRACED(cuMemcpyHtoDAsync_v2, NULL, NULL,
                  upload(__func__, dstDevice, srcHost, ByteCount, hStream));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    RETURN_TRACED(cuMemcpyDtoHAsync_v2, NULL, NULL,
                  download(__func__, dstHost, srcDevice, ByteCount, hStream));
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    RETURN_TRACED(cuMemcpyHtoD_v2, NULL, NULL,
                  waited_for(upload(__func__, dstDevice, srcHost, ByteCount, NULL)));
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    RETURN_TRACED(cuMemcpyDtoH_v2, NULL, NULL,
                  waited_for(download(__func__, dstHost, srcDevice, ByteCount, NULL)));
}
