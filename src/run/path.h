/* The arithmetic paths and memory levels that a roofline is drawn from. */
#pragma once

#include "base/base.h"

enum rf_path {
    RF_NO_PATH = -1,
    RF_FP64_VECTOR,
    RF_FP64_TENSOR,
    RF_FP32_VECTOR,
    RF_TF32_TENSOR,
    RF_TF32_SPARSE,
    RF_FP16_VECTOR,
    RF_FP16_TENSOR,
    RF_FP16_SPARSE,
    RF_FP16_ACC16,
    RF_FP16_ACC16_SPARSE,
    RF_BF16_VECTOR,
    RF_BF16_TENSOR,
    RF_BF16_SPARSE,
    RF_FP8_TENSOR,
    RF_FP8_SPARSE,
    RF_FP8_ACC16,
    RF_FP8_ACC16_SPARSE,
    RF_INT8_TENSOR,
    RF_INT8_SPARSE,
    RF_INT4_TENSOR,
    RF_INT4_SPARSE,
    RF_FP4_TENSOR,
    RF_FP4_SPARSE,
    RF_PATH_COUNT,
};

/* Paths on one pipe take turns, so their times add; pipes work side by side. */
enum rf_pipe { RF_PIPE_FP64, RF_PIPE_FP32, RF_PIPE_HALF, RF_PIPE_TENSOR, RF_PIPE_COUNT };

struct rf_path_info {
    const char *name;
    const char *precision;
    const char *accumulate;
    enum rf_pipe pipe;
    enum rf_path dense; /* itself, unless it is 2:4 sparse */
    bool is_headline;   /* dense, with the usual accumulator: what a datasheet leads with */
};

extern const struct rf_path_info rf_paths[RF_PATH_COUNT];

typedef uint32_t rf_path_set;
#define RF_PATH_BIT(path) ((rf_path_set)1 << (path))
#define RF_ALL_PATHS (RF_PATH_BIT(RF_PATH_COUNT) - 1)

enum rf_path rf_path_find(const char *name);
bool rf_path_is_tensor(enum rf_path path);
bool rf_path_is_sparse(enum rf_path path);
const char *rf_path_unit(int path);

rf_path_set rf_dense_paths(void);
rf_path_set rf_headline_paths(void);
rf_path_set rf_tensor_paths(void);

/* The size of an operand in memory. */
double rf_path_bits(enum rf_path path);

/* The paths whose own name starts so: "fp16" is all five, "fp16:tensor" four. */
rf_path_set rf_paths_matching(const char *prefix);

/* The same for what a person wrote, as "torch.half" or "BF16 tensor cores (sparse)". Empty unless
 * every word fits. */
rf_path_set rf_paths_named(const char *text);

/* The first item of a --precision list. Moves *list to the next. */
struct rf_phrase rf_path_list_next(const char **list);

/* Reads a whole list, such as "bf16,fp64:vector". */
enum rf_status rf_path_set_parse(const char *list, rf_path_set *out, struct rf_error *err);

enum rf_level {
    RF_NO_LEVEL = -1,
    RF_DRAM,
    RF_L2,
    RF_L1,
    RF_SHARED,
    RF_HOST_TO_DEVICE,
    RF_DEVICE_TO_HOST,
    RF_PEER,
    RF_LEVEL_COUNT,
};

/* The levels up to L1 have byte counters, and can bound a kernel. */
enum { RF_COUNTED_LEVELS = RF_L1 + 1 };

extern const char *const rf_level_names[RF_LEVEL_COUNT];

struct rf_work {
    double ops[RF_PATH_COUNT];
    double bytes[RF_LEVEL_COUNT];
};

struct rf_work rf_work_unknown(void);

/* The paths with work on them. */
rf_path_set rf_work_paths(const struct rf_work *work);

/* The total of the vector paths that are known. */
double rf_work_vector_ops(const struct rf_work *work);
