/* --work and --counts, which give work to kernels that were only timed. */
#ifndef RF_API_OPTIONS_WORK_H
#define RF_API_OPTIONS_WORK_H

#include "analysis/attribute/stated_work.h"
#include "api/command.h"

#define RF_WORK_OPTION                                                               \
    {                                                                                \
        "--work", "STATEMENT",                                                       \
            "a kernel's work per launch: REGEX=PRECISION,OPS,BYTES; may be repeated" \
    }
#define RF_COUNTS_OPTION                                                        \
    {                                                                           \
        "--counts", "RUN", "borrow the counts of like kernels from another run" \
    }

struct rf_work_options {
    const struct rf_arguments *arguments;
    struct rf_run *counts;
    struct rf_stated_work *statements;
    size_t statement_count;
};

/* rf_work_options_free is needed after a failure too. */
enum rf_status rf_work_options_read(const struct rf_arguments *arguments,
                                    struct rf_work_options *out, struct rf_error *err);
void rf_work_options_free(struct rf_work_options *options);

/* First lets a profile's ranks borrow from each other. Warns of an option that matched nothing. */
enum rf_status rf_work_options_apply(const struct rf_work_options *options, struct rf_run *run,
                                     struct rf_error *err);

#endif
