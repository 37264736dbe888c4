/* Holds kernels to a least share of their roofs. docs/reports.md gives the rules. */
#pragma once

#include "analysis/kernel_findings.h"

enum rf_gate_outcome { RF_GATE_UNDER, RF_GATE_UNJUDGED, RF_GATE_OUTCOMES };

struct rf_gate_miss {
    double id;
    const char *kernel;
    const char *run; /* its label; or NULL */
    enum rf_gate_outcome outcome;
    double seconds;
    double pct_of_time;
    double pct_of_roof; /* at the clock that it ran at, where that is known */
    enum rf_measure measure;
    const char *reason; /* why it could not be judged */
    bool is_brief;      /* beside the run's other kernels, as a fill or a check is */
};

/* It begins with its first member set, and the rest zeroed. */
struct rf_gate {
    double least_pct;
    size_t kernel_count;
    size_t counts[RF_GATE_OUTCOMES];
    double lowest_pct; /* of those that passed */
    bool has_trace;
    bool has_lower_clock; /* than its roofs', in some kernel */
    /* Those that passed only by how busy a unit was: with no counts, and with counts that are
     * under. */
    size_t busy_uncounted;
    size_t busy_counted;
    double lowest_counted_pct;
    const char *incomplete; /* why a run may lack kernels; or NULL */
    struct rf_gate_miss *misses;
    size_t miss_count;
    struct rf_arena arena; /* owns them and their texts */
};

/* Once for each kernel. Probes and predictions are no program's kernels, and are passed over. */
void rf_gate_add(struct rf_gate *gate, const struct rf_run *run, const struct rf_roofs *roofs,
                 const char *label, const struct rf_kernel_finding *finding);

/* Those that are under come first, and of each outcome the longest. */
void rf_gate_rank(struct rf_gate *gate);
