/* The one way of counting, for bench, rf_measure and the injected library. A count is begin, the
 * launch, a wait for it, end, read and close; only one may be open in a process. Each kernel is a
 * range of its own. It runs once and nothing is saved, for every set but RF_REPLAY_SET, under which
 * CUPTI saves the card's memory and runs the kernel once per pass. */
#pragma once

#include "catalog/counter_sets.h"
#include "gpu/card.h"
#include "gpu/range_session.h"

struct rf_availability {
    uint8_t *image; /* the caller frees it, after a failure too */
    size_t bytes;
};

/* Once per process, before the next. Records CUPTI's version. */
enum rf_status rf_counters_initialize(const struct rf_cupti *cupti, struct rf_versions *versions,
                                      struct rf_error *err);

/* Names the card's chip. Must come before any session: it can fail while one is active. */
enum rf_status rf_counters_inspect(const struct rf_cupti *cupti, CUdevice device, CUcontext context,
                                   struct rf_card *card, struct rf_availability *out,
                                   struct rf_error *err);

/* Puts the likely cause and its remedy before a CUPTI failure. */
void rf_counters_explain(const struct rf_card *card, struct rf_error *failure);

/* One card's. Zero it first. Callers may read `sets`, `retired`, `availability`, and the session's
 * counter image. */
struct rf_counting {
    const struct rf_chip_sets *sets;
    rf_set_mask retired; /* sets that this card cannot count in one pass */
    struct rf_availability availability;
    const struct rf_cupti *cupti;
    char chip[16];
    struct rf_cupti_config configs[RF_MAX_SETS]; /* each made at its first use */
    struct rf_range_session session;
    int set;
    bool is_started;
    bool has_counted;
    bool pushes_range;
};

/* After rf_counters_initialize, and outside any count. Names the card's chip. `cupti` and `catalog`
 * must outlive it. rf_counting_free is needed after a failure too. */
enum rf_status rf_counting_prepare(struct rf_counting *counting, const struct rf_cupti *cupti,
                                   const struct rf_set_catalog *catalog, CUdevice device,
                                   CUcontext context, struct rf_card *card, struct rf_error *err);

/* After this or rf_counting_end fails, look at `retired`: a set that is there will not work later
 * either. rf_counting_close follows, whatever happens. */
enum rf_status rf_counting_begin(struct rf_counting *counting, CUcontext context, int set,
                                 size_t most_kernels, struct rf_error *err);

/* Fails if there was no kernel, if one was dropped, or if CUPTI wanted another pass. Until a count
 * has worked, a failure makes the next one try CUPTI's other way of marking ranges. */
enum rf_status rf_counting_end(struct rf_counting *counting, size_t *kernels, struct rf_error *err);

/* In the order of the chip's metrics and in base units. Unknown are the metrics of other sets, a
 * unit shared between MIG slices, and the SASS counters of code that CUPTI did not instrument; if
 * that leaves nothing, it fails. */
enum rf_status rf_counting_read(const struct rf_counting *counting, size_t kernel,
                                double values[RF_MAX_METRICS], struct rf_error *err);

/* Also abandons a count that has not ended. False if CUPTI would not let go: count no more. */
bool rf_counting_close(struct rf_counting *counting);

void rf_counting_free(struct rf_counting *counting);
