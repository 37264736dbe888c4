#include "run/path.h"

#include <strings.h>

#include "run/precision.h"

/* clang-format off */
const struct rf_path_info rf_paths[RF_PATH_COUNT] = {
    [RF_FP64_VECTOR]       = {"fp64:vector",              "fp64", "fp64",  RF_PIPE_FP64,   RF_FP64_VECTOR, true},
    [RF_FP64_TENSOR]       = {"fp64:tensor",              "fp64", "fp64",  RF_PIPE_TENSOR, RF_FP64_TENSOR, true},
    [RF_FP32_VECTOR]       = {"fp32:vector",              "fp32", "fp32",  RF_PIPE_FP32,   RF_FP32_VECTOR, true},
    [RF_TF32_TENSOR]       = {"tf32:tensor",              "tf32", "fp32",  RF_PIPE_TENSOR, RF_TF32_TENSOR, true},
    [RF_TF32_SPARSE]       = {"tf32:tensor:sparse",       "tf32", "fp32",  RF_PIPE_TENSOR, RF_TF32_TENSOR, false},
    [RF_FP16_VECTOR]       = {"fp16:vector",              "fp16", "fp16",  RF_PIPE_HALF,   RF_FP16_VECTOR, true},
    [RF_FP16_TENSOR]       = {"fp16:tensor",              "fp16", "fp32",  RF_PIPE_TENSOR, RF_FP16_TENSOR, true},
    [RF_FP16_SPARSE]       = {"fp16:tensor:sparse",       "fp16", "fp32",  RF_PIPE_TENSOR, RF_FP16_TENSOR, false},
    [RF_FP16_ACC16]        = {"fp16:tensor:acc16",        "fp16", "fp16",  RF_PIPE_TENSOR, RF_FP16_ACC16,  false},
    [RF_FP16_ACC16_SPARSE] = {"fp16:tensor:acc16:sparse", "fp16", "fp16",  RF_PIPE_TENSOR, RF_FP16_ACC16,  false},
    [RF_BF16_VECTOR]       = {"bf16:vector",              "bf16", "bf16",  RF_PIPE_HALF,   RF_BF16_VECTOR, true},
    [RF_BF16_TENSOR]       = {"bf16:tensor",              "bf16", "fp32",  RF_PIPE_TENSOR, RF_BF16_TENSOR, true},
    [RF_BF16_SPARSE]       = {"bf16:tensor:sparse",       "bf16", "fp32",  RF_PIPE_TENSOR, RF_BF16_TENSOR, false},
    [RF_FP8_TENSOR]        = {"fp8:tensor",               "fp8",  "fp32",  RF_PIPE_TENSOR, RF_FP8_TENSOR,  true},
    [RF_FP8_SPARSE]        = {"fp8:tensor:sparse",        "fp8",  "fp32",  RF_PIPE_TENSOR, RF_FP8_TENSOR,  false},
    [RF_FP8_ACC16]         = {"fp8:tensor:acc16",         "fp8",  "fp16",  RF_PIPE_TENSOR, RF_FP8_ACC16,   false},
    [RF_FP8_ACC16_SPARSE]  = {"fp8:tensor:acc16:sparse",  "fp8",  "fp16",  RF_PIPE_TENSOR, RF_FP8_ACC16,   false},
    [RF_INT8_TENSOR]       = {"int8:tensor",              "int8", "int32", RF_PIPE_TENSOR, RF_INT8_TENSOR, true},
    [RF_INT8_SPARSE]       = {"int8:tensor:sparse",       "int8", "int32", RF_PIPE_TENSOR, RF_INT8_TENSOR, false},
    [RF_INT4_TENSOR]       = {"int4:tensor",              "int4", "int32", RF_PIPE_TENSOR, RF_INT4_TENSOR, true},
    [RF_INT4_SPARSE]       = {"int4:tensor:sparse",       "int4", "int32", RF_PIPE_TENSOR, RF_INT4_TENSOR, false},
    [RF_FP4_TENSOR]        = {"fp4:tensor",               "fp4",  "fp32",  RF_PIPE_TENSOR, RF_FP4_TENSOR,  true},
    [RF_FP4_SPARSE]        = {"fp4:tensor:sparse",        "fp4",  "fp32",  RF_PIPE_TENSOR, RF_FP4_TENSOR,  false},
};
/* clang-format on */

const char *const rf_level_names[RF_LEVEL_COUNT] = {
    "dram", "l2", "l1", "shared", "host-to-device", "device-to-host", "peer",
};

enum rf_path rf_path_find(const char *name)
{
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (strcasecmp(rf_paths[path].name, name) == 0)
            return path;
    return RF_NO_PATH;
}

bool rf_path_is_tensor(enum rf_path path)
{
    return rf_paths[path].pipe == RF_PIPE_TENSOR;
}

bool rf_path_is_sparse(enum rf_path path)
{
    return rf_paths[path].dense != path;
}

const char *rf_path_unit(int path)
{
    return rf_path_is_tensor(path) ? "tensor" : "vector";
}

static rf_path_set paths_where(bool (*holds)(enum rf_path))
{
    rf_path_set paths = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        paths |= holds(path) ? RF_PATH_BIT(path) : 0;
    return paths;
}

static bool is_headline(enum rf_path path)
{
    return rf_paths[path].is_headline;
}

rf_path_set rf_dense_paths(void)
{
    return RF_ALL_PATHS & ~paths_where(rf_path_is_sparse);
}

rf_path_set rf_headline_paths(void)
{
    return paths_where(is_headline);
}

rf_path_set rf_tensor_paths(void)
{
    return paths_where(rf_path_is_tensor);
}

double rf_path_bits(enum rf_path path)
{
    const struct rf_precision *precision = rf_precisions;
    while (strcmp(precision->name, rf_paths[path].precision) != 0)
        precision++;
    return precision->bits;
}

rf_path_set rf_paths_matching(const char *prefix)
{
    const size_t length = strlen(prefix);
    rf_path_set set = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const char *name = rf_paths[path].name;
        if (strncasecmp(name, prefix, length) == 0 && (!name[length] || name[length] == ':'))
            set |= RF_PATH_BIT(path);
    }
    return set;
}

/* "fp16:tensor:sparse" is one path, so "sparse" takes in no FP16 accumulator unless it is named. */
static bool fits(enum rf_path path, const struct rf_words *words, const char *word)
{
    const bool is_acc16 = strstr(rf_paths[path].name, "acc16") != NULL;
    if (strcmp(word, "sparse") == 0)
        return rf_path_is_sparse(path) && (!is_acc16 || rf_words_have(words, "|acc16|"));
    return rf_is_listed(rf_path_is_tensor(path) ? "|tensor|tc|core|cores|"
                                                : "|vector|cuda|core|cores|",
                        word) ||
           (rf_path_is_tensor(path) && path != RF_FP64_TENSOR &&
            strcmp(word, is_acc16 ? "acc16" : "acc32") == 0) ||
           (strcmp(word, "dense") == 0 && !rf_path_is_sparse(path));
}

rf_path_set rf_paths_named(const char *text)
{
    struct rf_words words;
    rf_words_split(text, &words);
    size_t at = strcmp(rf_word(&words, 0), "torch") == 0;
    size_t length;
    const struct rf_precision *precision = rf_precision_at(&words, at, true, &length);
    /* "!fp8" and "-fp8" may be meant to leave it out. */
    if (!precision || words.has_symbols || *text == '-')
        return 0;
    while (rf_precision_at(&words, at, true, &length) == precision) /* as "float8_e4m3fn" */
        at += length;
    rf_path_set paths = rf_paths_matching(precision->name);
    for (; at < words.count; at++)
        for (int path = 0; path < RF_PATH_COUNT; path++)
            paths &= fits(path, &words, words.at[at]) ? RF_ALL_PATHS : ~RF_PATH_BIT(path);
    return paths;
}

/* A space may part two items, or the words of one. */
struct rf_phrase rf_path_list_next(const char **list)
{
    const char *item = *list;
    size_t length = strcspn(item, ",");
    if (!rf_paths_named(rf_phrase("%.*s", (int)length, item).text))
        length = strcspn(item, ", ");
    *list += length + strspn(item + length, ", ");
    return rf_phrase("%.*s", (int)length, item);
}

static enum rf_status refuse(const char *item, struct rf_error *err)
{
    char names[RF_JOINED_BYTES] = "";
    for (const struct rf_precision *p = rf_precisions; p->name; p++)
        RF_APPEND(names, p[1].name ? ", " : " or ", p->name);
    return RF_FAIL(err, RF_ERR_INPUT,
                   "unknown precision '%.63s'; use %s, alone or with its unit as in fp64:vector",
                   item, names);
}

enum rf_status rf_path_set_parse(const char *list, rf_path_set *out, struct rf_error *err)
{
    *out = 0;
    do {
        const struct rf_phrase item = rf_path_list_next(&list);
        const rf_path_set paths = rf_paths_named(item.text);
        if (!paths)
            return refuse(item.text, err);
        *out |= paths;
    } while (*list);
    return RF_OK;
}

struct rf_work rf_work_unknown(void)
{
    struct rf_work work;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        work.ops[path] = RF_UNKNOWN;
    for (int level = 0; level < RF_LEVEL_COUNT; level++)
        work.bytes[level] = RF_UNKNOWN;
    return work;
}

rf_path_set rf_work_paths(const struct rf_work *work)
{
    rf_path_set paths = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        paths |= work->ops[path] > 0 ? RF_PATH_BIT(path) : 0;
    return paths;
}

double rf_work_vector_ops(const struct rf_work *work)
{
    double ops = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        ops += rf_path_is_tensor(path) ? 0 : rf_known_or(work->ops[path], 0);
    return ops;
}
