/* A number as it is typed in an option. */
#pragma once

#include "base/base.h"

struct rf_interval {
    double least;
    double most;
    bool is_whole;
    bool is_percentage;  /* so it may end in % */
    const char *word;    /* if any, it stands for one below the least, as "all" or "max" */
    const char *refusal; /* if any, said between the name and "not", in place of the range */
};

/* A large range takes these, unless it is a percentage; in a small one, 8k could mean 8192. */
#define RF_COUNT_SUFFIXES "kMBT"

/* Unknown if it is no number. It may lie outside the range. */
double rf_typed_value(const char *text, const struct rf_interval *range);

/* Reads the first `length` bytes. `what` names the number in an error. */
enum rf_status rf_typed_number(const char *what, const char *text, size_t length,
                               const struct rf_interval *range, double *out, struct rf_error *err);
