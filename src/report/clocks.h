/* The clocks that a card's kernels ran at, where a profiler tells them. */
#pragma once

#include "analysis/kernel_findings.h"
#include "report/section.h"

/* Zeroed, it has seen none. */
struct rf_clock_range {
    double least_hz;
    double most_hz;
};

struct rf_lowered_clocks {
    struct rf_clock_range sm;
    struct rf_clock_range memory;
};

void rf_clocks_add(struct rf_lowered_clocks *clocks, const struct rf_kernel_finding *finding);
void rf_describe_clocks(const struct rf_section *section, const struct rf_lowered_clocks *clocks);
