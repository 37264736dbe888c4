/* How busy a kernel kept each unit of the card, and at what clock, as Nsight Compute tells it. */
#pragma once

#include "run/run.h"

enum rf_indicator {
    /* Percent of the unit's peak at the clock that ran, over the whole launch. */
    RF_BUSY_TENSOR,
    RF_BUSY_ISSUE,
    RF_BUSY_FMA,
    RF_BUSY_ALU,
    RF_BUSY_FP64,
    RF_BUSY_FP16,
    RF_BUSY_SPECIAL,
    RF_BUSY_ANY_PIPE, /* the largest of those above */
    RF_BUSY_SM,       /* the largest of that and of the SM's loads and stores */
    RF_BUSY_DRAM,
    RF_BUSY_L2,
    RF_BUSY_L1,
    RF_BUSY_SHARED,     /* a part of L1's */
    RF_BUSY_ANY_MEMORY, /* about the largest of DRAM, L2 and L1 */

    /* Amounts, which are held per second. */
    RF_GLOBAL_SECTORS,
    RF_IDEAL_GLOBAL_SECTORS,
    RF_LOCAL_SECTORS,
    RF_L2_SECTORS,
    RF_SHARED_WAVEFRONTS,
    RF_IDEAL_SHARED_WAVEFRONTS,
    RF_ELAPSED_CYCLES,
    RF_ACTIVE_CYCLES,

    RF_SM_CLOCK_HZ,
    RF_MEMORY_CLOCK_HZ,
    RF_SM_COUNT,
    RF_WAVES,
    RF_STATIC_SHARED_BYTES,
    RF_DYNAMIC_SHARED_BYTES,
    RF_THREADS_PER_INSTRUCTION,
    RF_MOST_OCCUPANCY_PCT,
    RF_OCCUPANCY_PCT,
    RF_BLOCKS_BY_REGISTERS, /* that fit on an SM */
    RF_BLOCKS_BY_SHARED,
    RF_BLOCKS_BY_SLOTS,
    RF_BLOCKS_BY_WARPS,

    /* Cycles for which a warp waits between two instructions. */
    RF_STALL_ANY,
    RF_STALL_GLOBAL,
    RF_STALL_GLOBAL_QUEUE,
    RF_STALL_SHARED,
    RF_STALL_SHARED_QUEUE,
    RF_STALL_BARRIER,
    RF_STALL_FENCE,
    RF_STALL_RESULT,
    RF_STALL_PIPE,
    RF_STALL_FETCH,
    RF_STALL_BRANCH,
    RF_STALL_STORES,
    RF_INDICATOR_COUNT,
};

/* Each is a mean over the kernel's time, so it is the same for one launch as for many. */
struct rf_activity {
    double of[RF_INDICATOR_COUNT];
};

extern const struct rf_activity rf_no_activity; /* all unknown */

bool rf_metric_tells_activity(const char *name);

/* Whether it is one of those, and adds up over launches. */
bool rf_activity_metric_is_amount(const char *name);

/* False if the counters, which cover `seconds`, tell nothing. */
bool rf_activity_evaluate(const struct rf_counters *counters, double seconds,
                          struct rf_activity *out);

/* `share` is the part of their joint time that `more` covers. */
void rf_activity_join(struct rf_activity *total, const struct rf_activity *more, double share);

/* A bit for each indicator that is known. */
uint64_t rf_activity_known(const struct rf_activity *activity);
