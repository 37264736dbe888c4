/* Random operands beside zeros. The two may come from different runs of one card. */
#pragma once

#include "base/hash_table.h"
#include "run/run.h"

/* A copy of what is needed of a measurement, since its run may be gone. */
struct rf_operand_rate {
    const char *probe, *shape, *label; /* shared, so equal texts have one address */
    enum rf_rung rung;
    enum rf_path path;
    struct rf_gemm_form gemm;
    double ops_per_s, sm_clock_hz, power_w;
    UT_hash_handle hh;
};

/* Each card's fastest rate of each probe, by enum rf_operands. Zeroed, it is empty. */
struct rf_operand_rates {
    struct rf_operand_rate *best[RF_BOTH_OPERANDS];
};

/* The arena owns the copy, and remembers a failure. `label` names the run, and may be NULL. */
void rf_operand_rates_add(struct rf_operand_rates *rates, struct rf_arena *arena, const char *card,
                          const char *label, const struct rf_measurement *m);
void rf_operand_rates_free(struct rf_operand_rates *rates);

struct rf_operand_pair {
    const struct rf_operand_rate *random, *zeros;
    double zeros_gain_pct;
};

/* Steps on from `pair`, which starts zeroed. False after the last. */
bool rf_next_operand_pair(const struct rf_operand_rates *rates, struct rf_operand_pair *pair);
