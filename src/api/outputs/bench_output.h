/* Where bench's run and its report go. */
#ifndef RF_API_OUTPUTS_BENCH_OUTPUT_H
#define RF_API_OUTPUTS_BENCH_OUTPUT_H

#include "api/outputs/result_files.h"
#include "fleet/fleet.h"

struct rf_bench_output {
    struct rf_result_files files;
    struct rf_fleet *node; /* with --expect: judged before the report, which then has the verdict */
};

/* Finds out now whether the files of `device` can be written. */
enum rf_status rf_bench_output_choose(const struct rf_arguments *arguments, int device,
                                      struct rf_bench_output *out, struct rf_error *err);

enum rf_status rf_bench_output_write(const struct rf_bench_output *output, const struct rf_run *run,
                                     const struct rf_report_options *options, struct rf_error *err);

/* For devices `first` to `last`, which gave no run. It acts only on names with a host or a device
 * in them, which a fleet gathers. */
void rf_bench_output_retire(const struct rf_bench_output *output, int first, int last);

#endif
