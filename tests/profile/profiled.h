/* Runs `rafter profile` on the test program, against the doubles as an H100 SXM. */
#ifndef TEST_PROFILED_H
#define TEST_PROFILED_H

#include "support/support.h"

#define PROGRAM BUILD_DIR "/tests/program/gpu_program"
#define ADD "void add<float, 4>(float*)"

/* Puts a command on the doubles, with four cards and no real time. */
#define CARD_SETTINGS "DOUBLE_HOST_TIME=off DOUBLE_DEVICES=4"
#define DOUBLES SOURCE_DIR "/tests/doubles/run h100-sxm -- "
#define ON_CARDS "env " CARD_SETTINGS " RAFTER_BUILD=" BUILD_DIR " " DOUBLES

/* The work of the program's usual GEMM, which takes 1 ms at the datasheet's peak. */
#define GEMM_OPS 989.4e9
#define SGEMM_OPS 66.9e9 /* and of its usual FP32 kernel */

/* Shell text that waits for up to a minute. */
#define AWAIT(condition) "n=0; until " condition " || [ $((n += 1)) = 1200 ]; do sleep 0.05; done; "

/* Without this the doubles abort on kernel replay. */
#define MAY_REPLAY "DOUBLE_REPLAY=allowed "

/* Saves run.json, and judges by the datasheet. `settings` are environment assignments. */
struct ran profile(const char *settings, const char *options, const char *scenario);

/* The same for a program whose trial of the counters has passed: `settings` come after that. */
struct ran profile_after_trial(const char *settings, const char *options, const char *scenario);

/* As `profile`, which must succeed; returns the report. The doubles' log is the file `log`. */
json_t *profiled(const char *settings, const char *options, const char *scenario);

json_t *kernel_of(const json_t *report, const char *name);
double wall_pct(const json_t *report, const char *part);
double total_of(const json_t *report, const char *key);

/* The sum of a column over one kernel's rows, or with NULL over every kernel's. */
double sum_of(const json_t *report, const char *name, const char *key);
size_t rows_of(const json_t *report, const char *name);

/* The launches of a kernel, and its operations in all. */
void assert_work(const json_t *report, const char *kernel, double launches, double ops);

/* How many of the program's kernels the doubles saw counted, and how many of those replayed. */
int counts_made(void);
int replays_made(void);

#endif
