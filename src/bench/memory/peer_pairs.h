/* Bandwidth between each two cards of a node. */
#pragma once

#include "bench/card_bench.h"

/* False if --only leaves it out. */
bool rf_peer_copy_plan(const struct rf_bench_options *options, int from, int to,
                       struct rf_job *job);

/* `run` has the cards, in this order, and their own workers have stopped. */
enum rf_status rf_peers_measure(struct rf_card_bench *cards, size_t count, struct rf_run *run,
                                struct rf_error *err);
