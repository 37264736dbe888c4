/* Direct copies between two cards that one process has open. */
#pragma once

#include "gpu/card.h"

/* `gpu` itself, or another card, which stays open until `gpu` is closed. */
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
