/* Device memory. Plain allocations only: managed memory can hang a card. All of it is ordered
 * on the card's stream. */
#pragma once

#include "gpu/card.h"

enum { RF_MAX_BUFFERS = 8 };

/* Buffers that are freed together. */
struct rf_buffers {
    struct rf_gpu *gpu;
    uint64_t device[RF_MAX_BUFFERS];
    size_t device_count;
    void *pinned;
};

/* Both give RF_ERR_UNAVAILABLE when the memory is not there. A set holds one pinned buffer. */
enum rf_status rf_buffers_add(struct rf_buffers *buffers, size_t bytes, uint64_t *address,
                              struct rf_error *err);
enum rf_status rf_buffers_pin(struct rf_buffers *buffers, size_t bytes, struct rf_error *err);
void rf_buffers_free(struct rf_buffers *buffers);

enum rf_status rf_memory_set(struct rf_gpu *gpu, uint64_t address, uint32_t word, size_t bytes,
                             struct rf_error *err);

/* These two only enqueue; the host memory must stay as it is until the stream is finished. */
enum rf_status rf_memory_upload(struct rf_gpu *gpu, uint64_t address, const void *host,
                                size_t bytes, struct rf_error *err);
enum rf_status rf_memory_download(struct rf_gpu *gpu, void *host, uint64_t address, size_t bytes,
                                  struct rf_error *err);

/* Downloads and waits. */
enum rf_status rf_memory_read(struct rf_gpu *gpu, void *host, uint64_t address, size_t bytes,
                              struct rf_error *err);

/* peer.c: `gpu` itself, or another card, which stays open until `gpu` is closed. */
enum rf_status rf_gpu_reach(struct rf_gpu *gpu, int index, struct rf_gpu **out,
                            struct rf_error *err);

/* A card's memory and kernels need its context to be the current one. */
enum rf_status rf_gpu_use(struct rf_gpu *gpu, struct rf_error *err);

/* One way. RF_ERR_UNAVAILABLE where `gpu` cannot reach `peer`. Disconnect after a failure too,
 * since a card can have only so many peers. */
enum rf_status rf_peer_connect(struct rf_gpu *gpu, struct rf_gpu *peer, struct rf_error *err);
void rf_peer_disconnect(struct rf_gpu *gpu, struct rf_gpu *peer);

/* Enqueues on the stream of `from`, which must be in use. */
enum rf_status rf_peer_copy(struct rf_gpu *to, uint64_t to_address, struct rf_gpu *from,
                            uint64_t from_address, size_t bytes, struct rf_error *err);
