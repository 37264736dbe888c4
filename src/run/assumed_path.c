#include "run/assumed_path.h"

#include "text/words.h"

bool rf_names_a_gemm(const char *name)
{
    static const char *const parts[] = {"gemm", "matmul", "syrk", "cutlass", "linpack"};
    for (size_t i = 0; i < RF_COUNT(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    struct rf_words words;
    rf_words_split(name, &words);
    return rf_words_have(&words, "|mm|bmm|addmm|hpl|");
}

enum rf_path rf_path_assumed(rf_path_set paths, bool is_gemm)
{
    if ((paths & RF_PATH_BIT(RF_FP64_VECTOR)) && !is_gemm)
        return RF_FP64_VECTOR;
    return (enum rf_path)__builtin_ctz(paths & rf_tensor_paths() ? paths & rf_tensor_paths()
                                                                 : paths);
}

void rf_kernel_set_known_ops(struct rf_kernel *kernel, rf_path_set paths, double ops,
                             bool has_gemm_shape)
{
    const bool is_gemm = has_gemm_shape || (kernel->name && rf_names_a_gemm(kernel->name));
    const enum rf_path path = rf_path_assumed(paths, is_gemm);
    const rf_path_set dense = rf_dense_paths();
    const rf_path_set all = rf_paths_matching(rf_paths[path].precision) & dense;
    kernel->known.ops[path] = ops;
    kernel->known_path =
        (paths & dense) == all && all != RF_PATH_BIT(path) ? RF_PATH_ASSUMED : RF_PATH_STATED;
}
