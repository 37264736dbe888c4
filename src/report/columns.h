/* The columns that several tables have. FROM is RF_AT or RF_VIA, and the rest are its arguments. */
#ifndef RF_REPORT_COLUMNS_H
#define RF_REPORT_COLUMNS_H

#include "document/column.h"
#include "run/run.h"

/* For .name_of. */
const char *rf_path_name(int path);
const char *rf_path_precision(int path);
const char *rf_path_sparsity(int path);
const char *rf_path_accumulate(int path);

/* "bf16 x bf16 + fp32 -> bf16", from a struct rf_gemm_form. */
struct rf_phrase rf_gemm_types(const void *form);

// clang-format off
#define RF_PRECISION .name_of = rf_path_precision, .roles = RF_IS_PRECISION

/* They end the CSV of each table that can hold a GEMM. People get all but the layout in one cell. */
#define RF_GEMM_COLUMNS(at, FROM, ...)                                              \
    {"a_type", FROM(__VA_ARGS__.a)}, {"b_type", FROM(__VA_ARGS__.b)},               \
    {"accumulator", FROM(__VA_ARGS__.accumulator)},                                 \
    {"output_type", FROM(__VA_ARGS__.output)}, {"layout", FROM(__VA_ARGS__.layout)}, \
    {"types", FROM(__VA_ARGS__), .phrase_of = rf_gemm_types, .roles = RF_JSON_ONLY, \
     RF_SHOW(at, "A x B + sum -> out", TEXT)}
// clang-format on

#endif
