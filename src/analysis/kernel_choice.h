/* The kernels that a user chose by name, and how much of the runs they are. */
#pragma once

#include <regex.h>

#include "run/run.h"

enum { RF_SUGGESTED_KERNELS = 3 };

/* It begins with its first two members set, and the rest zeroed. */
struct rf_kernel_choice {
    const char *pattern;
    regex_t regex;
    struct rf_kernel_sum {
        double launches;
        double seconds; /* that are known */
    } chosen, all;

    /* While none is chosen: the names most like the pattern, and then the longest kernels'. */
    struct rf_suggested_kernel {
        const char *name; /* NULL ends them */
        int likeness;     /* 0 for none */
        double seconds;
    } suggested[RF_SUGGESTED_KERNELS];
    struct rf_arena arena;
};

/* With no choice, all are. */
bool rf_kernel_is_chosen(const struct rf_kernel_choice *choice, const char *name);

/* Adds a run's kernels to the sums. Accepts no choice. */
void rf_kernel_choice_tally(struct rf_kernel_choice *choice, const struct rf_run *run);

void rf_kernel_choice_free(struct rf_kernel_choice *choice);
