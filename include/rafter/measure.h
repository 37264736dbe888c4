/* Time and count a launch of your own. examples/measure_saxpy.c shows the whole sequence.
 * Use a card, and what is measured on it, from one thread. */
#ifndef RAFTER_MEASURE_H
#define RAFTER_MEASURE_H

#include "rafter/run.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rf_gpu;
struct rf_workload;
struct rf_result;

/* Opens CUDA device `index` and makes its primary context current: the one that the CUDA runtime
 * uses too. None of the card's settings is changed. */
enum rf_status rf_gpu_open(int index, struct rf_gpu **out, struct rf_error *err);
void rf_gpu_close(struct rf_gpu *gpu);

/* Enqueues the work once on `stream` (a CUstream, or cudaStream_t) without waiting for it, and
 * returns 0, or an error code of your own. It is called many times and must do equal work in each.
 * Work on other streams of the same context is timed and counted too. */
typedef int (*rf_launch_fn)(void *stream, void *user);

/* NULL when memory is exhausted. The name is copied. */
struct rf_workload *rf_workload_new(const char *name, rf_launch_fn launch, void *user);
void rf_workload_free(struct rf_workload *workload);

/* Optional: the work of one launch, where you know it. It is shown beside the counted work, and
 * stands in for it when there is no counter access. `path` is like "fp32:vector" or
 * "bf16:tensor:sparse"; `level` is "dram", "l2" or "l1". */
enum rf_status rf_workload_set_ops(struct rf_workload *workload, const char *path, double ops,
                                   struct rf_error *err);
enum rf_status rf_workload_set_bytes(struct rf_workload *workload, const char *level, double bytes,
                                     struct rf_error *err);

enum rf_stage {
    RF_STAGE_TIME = 1,  /* undisturbed launches between CUDA events */
    RF_STAGE_COUNT = 2, /* one further launch for each set of hardware counters */
};

/* Runs the `stages`, an OR of rf_stage values; timing comes first. Lack of counter access is no
 * failure: the counts are then unknown, and rf_result_uncounted says why. */
enum rf_status rf_measure(struct rf_gpu *gpu, const struct rf_workload *workload, unsigned stages,
                          struct rf_result **out, struct rf_error *err);
void rf_result_free(struct rf_result *result);

/* Figures for one launch. What was not measured is NaN, never zero. */
double rf_result_seconds(const struct rf_result *result);
double rf_result_counted_ops(const struct rf_result *result, const char *path);
double rf_result_counted_bytes(const struct rf_result *result, const char *level);

/* Why nothing was counted and how to get access, or NULL. If only some counters are missing, their
 * figures are NaN and the report says why. */
const char *rf_result_uncounted(const struct rf_result *result);

/* Adds the result as a kernel, ready for rf_run_report and rf_run_save. */
enum rf_status rf_run_add_result(struct rf_run *run, const struct rf_result *result,
                                 struct rf_error *err);

#ifdef __cplusplus
}
#endif

#endif
