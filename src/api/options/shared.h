/* Options that several commands have. */
#ifndef RF_API_OPTIONS_SHARED_H
#define RF_API_OPTIONS_SHARED_H

#include <limits.h>

#include "api/command.h"
#include "report/report.h"
#include "text/numbers.h"

#define RF_PRECISION_OPTION                                             \
    {                                                                   \
        "--precision", "LIST", "only these, as in bf16,fp8,fp64:vector" \
    }
#define RF_ROOFS_OPTION                                                          \
    {                                                                            \
        "--roofs", "RUN", "judge against the roofs that this bench run measured" \
    }
#define RF_ROOF_OPTION                                                               \
    {                                                                                \
        "--roof", "KIND", "which roof to use: peak (the default), gemm or datasheet" \
    }
#define RF_DECIMAL_OPTION                                                              \
    {                                                                                  \
        "--decimal", "MARK", "point or comma, for a file whose numbers read both ways" \
    }
#define RF_ARGUMENTS_OPTION                                                           \
    {                                                                                 \
        "--arguments", NULL, "keep the program's arguments, with any secrets in them" \
    }
#define RF_DEVICE_OPTION                                      \
    {                                                         \
        "--device", "N", "the CUDA device to use (default 0)" \
    }
#define RF_TIMEOUT_OPTION                                                             \
    {                                                                                 \
        "--timeout", "SECONDS",                                                       \
            "how long one probe may take before the card counts as hung (default 60)" \
    }

/* Where --format and -o send the result. */
struct rf_destination {
    const char *path; /* NULL for standard output */
    const struct rf_renderer *renderer;
    const struct rf_arguments *arguments;
};

/* Also finds out now whether -o and --save can be written, and would spare every input. */
enum rf_status rf_destination_choose(const struct rf_arguments *arguments,
                                     struct rf_destination *out, struct rf_error *err);
enum rf_status rf_destination_write(struct rf_destination destination,
                                    const struct rf_document *document, struct rf_error *err);

enum rf_status rf_argument_paths(const struct rf_arguments *arguments, rf_path_set *out,
                                 struct rf_error *err);
enum rf_status rf_argument_timeout(const struct rf_arguments *arguments, double *timeout_s,
                                   struct rf_error *err);
enum rf_status rf_argument_card(const struct rf_arguments *arguments, int *device,
                                double *timeout_s, struct rf_error *err);

enum rf_status rf_argument_decimal(const struct rf_arguments *arguments, enum rf_mark *out,
                                   struct rf_error *err);

/* Reads --roof and --precision. */
enum rf_status rf_argument_roof(const struct rf_arguments *arguments, struct rf_report_options *out,
                                struct rf_error *err);

/* For steps that are all tried. Of their failures the last is left in *status and *err, and any
 * before it are printed. */
void rf_failures_add(enum rf_status *status, struct rf_error *err, enum rf_status step,
                     const struct rf_error *step_err);

#endif
