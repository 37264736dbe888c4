/* A row of what Nsight Compute prints, "name unit value", as people and grep pass it on. */
#pragma once

#include "import/text_format.h"

enum { RF_ROW_BYTES = 512, RF_SUMMARY_VALUES = 3 };

struct rf_printed_row {
    char title[RF_ROW_BYTES];
    char unit[64];
    char values[RF_SUMMARY_VALUES][128]; /* a summary has the minimum, maximum and average */
    size_t value_count;                  /* 0 if it is no row */
    const char *remark;                  /* the rest of the line */
    bool is_aligned;                     /* as in a table, and not as in a sentence */
};

/* The line without what grep -n or -H put before it. */
const char *rf_without_grep_prefix(const char *line);

/* Whether it starts a piece of advice, or is a message of the profiler's. */
bool rf_starts_ncu_remark(const char *text);

struct rf_printed_row rf_printed_row_parse(const char *text, bool is_summary);

/* The row's metric, or NULL if the line is no row. Fails if it is the row of a metric that rafter
 * needs, and cannot be read. `last_width` is that of the row before, and is kept up to date. */
enum rf_status rf_printed_row_metric(struct rf_import *import, const char *text,
                                     const struct rf_printed_row *row, size_t *last_width,
                                     const struct rf_metric **out);

/* For the current launch. */
enum rf_status rf_printed_row_record(struct rf_import *import, const struct rf_printed_row *row,
                                     const struct rf_metric *metric, bool is_summary);
