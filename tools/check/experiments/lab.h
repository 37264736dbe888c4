/* What the experiments share: an open card, a kernel that counts its own runs, and ways of counting
 * that rafter itself does not use. Each experiment has a process to itself, and prints its raw
 * figures as it gets them, one JSON object to a line. answers.py draws the conclusions. */
#ifndef CHECK_LAB_H
#define CHECK_LAB_H

#include <cupti.h>

#include "base/json.h"
#include "catalog/counter_plan.h"
#include "cuda/kernel_args.h"
#include "gpu/counting.h"
#include "gpu/driver.h"
#include "gpu/kernels.h"
#include "gpu/memory.h"
#include "gpu/range_session.h"

/* clang-format off */
#define LAB_GRAPH_CALLS(X) \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiate) X(cuGraphLaunch) \
    X(cuGraphDestroy) X(cuGraphExecDestroy)
#define LAB_TRACING_CALLS(X) \
    X(cuptiSubscribe) X(cuptiEnableCallback) \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) X(cuptiActivityDisable) \
    X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord)
/* clang-format on */

struct lab_calls {
    LAB_GRAPH_CALLS(RF_DECLARE_CALL)
    LAB_TRACING_CALLS(RF_DECLARE_CALL)
};

struct lab {
    struct rf_error *err;
    struct rf_gpu *gpu;
    struct rf_buffers buffers;
    struct lab_calls calls;
    struct rf_cupti cupti;
    struct rf_availability availability;
    struct rf_set_catalog catalog;
    const struct rf_chip_sets *sets;
    struct rf_cupti_config configs[RF_MAX_SETS];
    bool pushes_range;

    struct rf_function compare;
    struct rf_compare_args increment;
    CUgraphExec graph;
};

#define LAB_CUDA(lab, call, ...) \
    rf_driver_check(&(lab)->gpu->driver, (lab)->calls.call(__VA_ARGS__), #call, (lab)->err)
#define LAB_CUPTI(lab, call, ...)                                                            \
    rf_cupti_check((lab)->cupti.cuptiGetResultString, (lab)->calls.call(__VA_ARGS__), #call, \
                   (lab)->err)

/* lab.c */

/* Opens the first card and loads CUPTI, but makes no call of its profiler. */
enum rf_status lab_open(struct lab *lab);
void lab_close(struct lab *lab);

/* Takes the reference. A member whose value is NULL must be packed with "o*". */
void lab_print(json_t *line);

/* NULL for an unknown number, and for an empty text. */
json_t *lab_number(double value);
json_t *lab_text(const char *text);

/* These only enqueue. Each run of the kernel adds one to a counter, whatever its blocks. */
typedef enum rf_status (*lab_launch)(struct lab *lab, void *user);
enum rf_status lab_increment_in(struct lab *lab, unsigned blocks);
enum rf_status lab_increment(struct lab *lab, void *unused);
enum rf_status lab_launch_graph(struct lab *lab, void *unused);

enum rf_status lab_make_graph(struct lab *lab, int increments);

/* Waits for the card, and then reads the counter and clears it. */
enum rf_status lab_take_increments(struct lab *lab, double *increments);

enum rf_status lab_count_differences(struct lab *lab, uint64_t a, uint64_t b, size_t bytes,
                                     double *words);

/* New buffers, which last until lab_close. */
enum rf_status lab_zeros(struct lab *lab, size_t bytes, uint64_t *address);
enum rf_status lab_random_floats(struct lab *lab, size_t bytes, uint64_t *address);

/* counts.c */

struct lab_way {
    int set;
    bool replays_kernels;
    bool has_user_range;
    bool is_from_callback; /* begun and ended within the launch call, as `profile` does */
    size_t kernels;        /* 0 for one */
};

struct lab_count {
    struct rf_range_session session;
    struct rf_error failure; /* of the counting; empty if it worked */
    size_t ranges;
    double values[RF_MAX_METRICS]; /* of all ranges, in the order of the chip's metrics */
    double seconds;                /* from before Enable until after Disable */
    double launch_s;
    double free_bytes; /* on the card, just after the launch */
};

enum rf_status lab_start_profiler(struct lab *lab);
enum rf_status lab_inspect_card(struct lab *lab);
enum rf_status lab_configure(struct lab *lab, int set);

/* Fails if the launch or the card does, or if CUPTI will not let go. */
enum rf_status lab_count(struct lab *lab, struct lab_way way, lab_launch launch, void *user,
                         struct lab_count *out);

/* The same on a profiler object that stays enabled: zero `kept` before the first. */
enum rf_status lab_count_keeping(struct lab *lab, lab_launch launch, void *user,
                                 struct lab_count *kept);

/* Counts the incrementing kernel, which shows whether CUPTI wants a pushed range. Fails if neither
 * way counts it. */
enum rf_status lab_count_either_way(struct lab *lab, struct lab_way way);

/* Starts the profiler, inspects the card, and does the above. */
enum rf_status lab_prove(struct lab *lab, struct lab_way way);

json_t *lab_counters(const struct lab *lab, const double values[RF_MAX_METRICS]);
double lab_ops(const struct lab *lab, const double values[RF_MAX_METRICS], enum rf_path path);

/* records.c */

enum { LAB_MARKED_BLOCKS = 2 };

/* Those with times. */
struct lab_records {
    double kernels, graph_nodes;
    double marked; /* kernels of LAB_MARKED_BLOCKS, which are not among the others */
    double seconds;
};

enum rf_status lab_trace(struct lab *lab, bool is_on);

/* Waits for the card, flushes, and adds what has come since the last call. */
enum rf_status lab_take_records(struct lab *lab, bool is_forced, struct lab_records *sum);

/* The experiments. `words` are their arguments, which main has checked. */

enum rf_status replay_cost(struct lab *lab, char **words);
enum rf_status pinned_writes(struct lab *lab, char **words);
enum rf_status tracing_beside_counts(struct lab *lab, char **words);
enum rf_status count_once(struct lab *lab, char **words);
enum rf_status denial(struct lab *lab, char **words);
enum rf_status sass_counts(struct lab *lab, char **words);
enum rf_status probe_sets(struct lab *lab, char **words);
enum rf_status cached_copies(struct lab *lab, char **words);

#endif
