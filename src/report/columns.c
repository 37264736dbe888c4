#include "report/columns.h"

const char *rf_path_name(int path)
{
    return rf_paths[path].name;
}

const char *rf_path_precision(int path)
{
    return rf_paths[path].precision;
}

const char *rf_path_sparsity(int path)
{
    return rf_path_is_sparse(path) ? "sparse" : "dense";
}

const char *rf_path_accumulate(int path)
{
    return rf_paths[path].accumulate;
}

struct rf_phrase rf_rate_of(const void *path)
{
    return rf_phrase("%s", *(const enum rf_path *)path == RF_NO_PATH ? "bytes" : "ops");
}
