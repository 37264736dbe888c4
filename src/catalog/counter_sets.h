/* Sets of counters that each take one pass, so that no kernel has to run twice, and which of them a
 * kernel is still owed. Only rf_set_catalog_load needs more than libc. The structs are free of
 * pointers, so that they can be written to a file or sent to another process. */
#pragma once

#include "run/run.h"

enum {
    RF_MAX_METRICS = 64,
    RF_METRIC_NAME_BYTES = 96,
    RF_MAX_SETS = 24,
    RF_MAX_PLANS = 16,
    RF_SET_NAME_BYTES = 24,
};

#define RF_DURATION_COUNTER "gpu__time_duration"
#define RF_DURATION_METRIC RF_DURATION_COUNTER ".sum"
#define RF_SM_CYCLES_METRIC "sm__cycles_elapsed.sum" /* of all SMs together */

/* They tell which kernel of a graph a count belongs to. */
#define RF_BLOCKS_METRIC "sm__ctas_launched.sum"
#define RF_WARPS_METRIC "sm__warps_launched.sum"

/* Zero for no kernel that ran, unless CUPTI failed to instrument it. */
#define RF_INSTRUMENTED_METRIC "smsp__sass_inst_executed.sum"

struct rf_metric_list {
    char names[RF_MAX_METRICS][RF_METRIC_NAME_BYTES];
    size_t count;
};

#define RF_METRIC_BIT(position) ((uint64_t)1 << (position))

/* A witness is a hardware counter of a pipe's activity. It bounds the pipe's operations, and over
 * its peak for the launch it gives the share of the time that the pipe was busy. */
struct rf_witness {
    const char *metric; /* NULL for a pipe that has none */
    const char *peak;
};

extern const struct rf_witness rf_witnesses[RF_PIPE_COUNT];

/* A set is known by its position among its chip's. */
enum {
    RF_NO_SET = -1,
    RF_SURVEY_SET, /* time, bytes, how busy the pipes were, and the commonest tensor operations */
    RF_SASS_SET,   /* vector operations. It runs rewritten code, slowly, and has no duration. */
    RF_REPLAY_SET, /* every metric, with blocks and warps. It takes many passes. */
    RF_FIRST_TENSOR_SET, /* the rest hold tensor operations, in the order to try them */
};

typedef uint32_t rf_set_mask;
#define RF_SET_BIT(set) ((rf_set_mask)1 << (set))

struct rf_counter_set {
    char name[RF_SET_NAME_BYTES];
    uint64_t metrics;  /* a bit for each position in its chip's list */
    rf_path_set paths; /* those whose operations it counts, wholly or in part */
};

/* The sets of the chips that share a plan. */
struct rf_chip_sets {
    char chips[64];                /* space-separated */
    struct rf_metric_list metrics; /* of all its sets. Values are always in this order. */
    double tensor_cycles_per_op[RF_MAX_METRICS]; /* of one SM; 0 for any other metric */
    bool half_fma_uses_tensor_pipe;
    struct rf_counter_set sets[RF_MAX_SETS];
    int set_count;
};

struct rf_set_catalog {
    struct rf_chip_sets plans[RF_MAX_PLANS];
    size_t count;
};

/* What the sets counted so far say of one launch. All zeros is a launch of which nothing is known.
 */
struct rf_findings {
    rf_set_mask covered;
    double values[RF_MAX_METRICS]; /* once a set is covered, unknown where none gave the metric */
};

enum rf_status rf_set_catalog_load(struct rf_set_catalog *out, struct rf_error *err);

bool rf_sets_are_for(const struct rf_chip_sets *sets, const char *chip);

/* NULL when there is no plan for it. */
const struct rf_chip_sets *rf_sets_for_chip(const struct rf_set_catalog *catalog, const char *chip);

/* Its position among the chip's metrics, or -1. */
int rf_sets_position(const struct rf_chip_sets *chip, const char *metric);

/* Unknown if the chip has no such metric, or the values lack it. */
double rf_sets_value(const struct rf_chip_sets *chip, const double values[RF_MAX_METRICS],
                     const char *metric);

/* Adds a set's values. A metric that is known already keeps its value, so time and bytes stay the
 * survey's. */
void rf_findings_add(const struct rf_chip_sets *chip, struct rf_findings *findings, int set,
                     const double values[RF_MAX_METRICS]);

/* The same, for launches that may differ. False, with nothing changed, if the survey has not come
 * first, or if the two durations disagree. The SASS set has no duration: the caller must know that
 * the launches are alike. */
bool rf_findings_join(const struct rf_chip_sets *chip, struct rf_findings *findings, int set,
                      const double values[RF_MAX_METRICS]);

/* The set to count next, or RF_NO_SET when another would add nothing that matters. `excluded` are
 * sets that cannot be had. `likely` is a tensor set to try first, or RF_NO_SET. */
int rf_set_owed(const struct rf_chip_sets *chip, const struct rf_findings *findings,
                rf_set_mask excluded, int likely);

/* Whether it is one of the further tensor sets and found operations, which makes it the `likely`
 * one for other launches of the same kernel. */
bool rf_set_has_answered(const struct rf_chip_sets *chip, int set,
                         const double values[RF_MAX_METRICS]);

/* Of the launch, by the survey's witness. Unknown for a pipe that has none on this chip. */
double rf_pipe_busy_share(const struct rf_chip_sets *chip, const double values[RF_MAX_METRICS],
                          enum rf_pipe pipe);

/* The compiler loads constants with half FMAs, which some chips run on the tensor pipe. These are
 * the cycles of one SM that so many threads' FMAs take there. */
double rf_half_fma_tensor_cycles(double half_fmas);

/* Below this share of a launch the tensor pipe counts as idle: constant loads alone keep it 2% busy
 * on some chips. */
#define RF_IDLE_TENSOR_SHARE 0.05

struct rf_tensor_rest {
    double share; /* of the launch: the tensor pipe's time that no operation counted accounts for */
    double most_share; /* if none of it was half FMAs, which may have run on another pipe */
    bool matters;
};

struct rf_tensor_rest rf_tensor_rest(const struct rf_chip_sets *chip,
                                     const double values[RF_MAX_METRICS]);

/* The survey, and every set that counts one of these paths. */
rf_set_mask rf_sets_for_paths(const struct rf_chip_sets *chip, rf_path_set paths);

/* One launch may stand for another if their work agrees, and their durations: within 10%, or within
 * the 2 microseconds by which tracing and counters may see a launch differently. */
static inline bool rf_durations_agree(double a_s, double b_s)
{
    const double shorter_s = a_s < b_s ? a_s : b_s;
    return fabs(a_s - b_s) <= 0.1 * shorter_s || fabs(a_s - b_s) <= 2e-6;
}

/* Whether two sets of counters show the same work per launch. It compares the operations that both
 * have; where those are all zero, it also compares the survey's witnesses, loosely. False if they
 * have neither in common. */
bool rf_work_agrees(const struct rf_counters *a, double a_launches, const struct rf_counters *b,
                    double b_launches);
