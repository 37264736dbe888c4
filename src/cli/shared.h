/* Options that several commands have. */
#ifndef RF_CLI_SHARED_H
#define RF_CLI_SHARED_H

#include <limits.h>

#include "analysis/report.h"
#include "cli/command.h"
#include "import/number.h"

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

/* Loads --roofs, if it was given. The caller frees *out, after a failure too. */
enum rf_status rf_argument_roofs(const struct rf_arguments *arguments, struct rf_run **out,
                                 struct rf_error *err);

/* Fails if the two are one file. Either may be NULL. */
enum rf_status rf_refuse_overwriting(const char *input, const char *output, struct rf_error *err);

/* "rafter-COMMAND-DATE-TIME-PID.json". */
void rf_default_run_path(const char *command, char out[PATH_MAX]);

#endif
