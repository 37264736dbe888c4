#pragma once

#include "run/run.h"
#include "text/numbers.h"

struct rf_load_options {
    enum rf_mark decimal; /* RF_MARK_NONE leaves it to the file's own evidence */
    bool may_add_up;      /* a long file's like launches, where single ones are not wanted */
    /* The registry sets this, for readers that salvage. Its message is empty while all is well. */
    const struct rf_error *inflating_fault;
};

/* rf_run_load, with options. */
enum rf_status rf_load_file(const char *path, struct rf_load_options options, struct rf_run **out,
                            struct rf_error *err);
