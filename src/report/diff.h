/* The tables and the chart of what changed between two runs. */
#pragma once

#include "report/report.h"

struct rf_diff {
    const struct rf_run *before;
    const struct rf_run *after;
    const char *before_name;
    const char *after_name;
    struct rf_report_options options;
    const char *const *stated_pairs; /* as "OLD=NEW" */
    size_t stated_count;
    bool ignores_total;

    bool is_of_traces; /* then the one pair is their step times */
    const char
        *damaged;       /* the name of a trace that is, unless whole steps were compared; or NULL */
    size_t compared;    /* pairs that could have been worse */
    double worst_pct;   /* the largest loss beyond noise: 0 for none, infinite for a failed probe */
    char worst[8192];   /* whose it is */
    double doubt_pct;   /* the largest loss of a pair that is only a guess; or 0 */
    char doubt[512];    /* whose it is */
    size_t added_count; /* of kernels */
};

/* Needs the fields above the gap, and fills the rest. */
enum rf_status rf_diff_add(struct rf_document *document, struct rf_diff *diff,
                           struct rf_error *err);
