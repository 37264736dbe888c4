/* The columns that several tables have. FROM is RF_AT or RF_VIA, and the rest are its arguments. */
#pragma once

#include "document/column.h"
#include "run/gemm_shape.h"
#include "run/run.h"

/* For .name_of. */
const char *rf_path_name(int path);
const char *rf_path_precision(int path);
const char *rf_path_sparsity(int path);
const char *rf_path_accumulate(int path);

/* "ops" or "bytes", from an enum rf_path. */
struct rf_phrase rf_rate_of(const void *path);

/* Which of a path's five columns a table's CSV has. JSON has them all. */
enum rf_path_csv {
    RF_CSV_PATH = 1 << 0,
    RF_CSV_PRECISION = 1 << 1,
    RF_CSV_UNIT = 1 << 2,
    RF_CSV_SPARSITY = 1 << 3,
    RF_CSV_ACCUMULATE = 1 << 4,
    RF_CSV_TO_UNIT = RF_CSV_PATH | RF_CSV_PRECISION | RF_CSV_UNIT,
    RF_CSV_WHOLE_PATH = RF_CSV_TO_UNIT | RF_CSV_SPARSITY | RF_CSV_ACCUMULATE,
};

// clang-format off
#define RF_PRECISION .name_of = rf_path_precision, .roles = RF_IS_PRECISION
#define RF_IN_CSV(csv, bit) ((csv) & (bit) ? 0 : RF_JSON_ONLY)

/* People see the first, unless `at` is 0. */
#define RF_PATH_COLUMNS(at, csv, FROM, ...)                                                       \
    {"path", FROM(__VA_ARGS__), .name_of = rf_path_name, .roles = RF_IN_CSV(csv, RF_CSV_PATH),    \
     RF_SHOW(at, "Path", TEXT)},                                                                  \
    {"precision", FROM(__VA_ARGS__), RF_PRECISION | RF_IN_CSV(csv, RF_CSV_PRECISION)},            \
    {"unit", FROM(__VA_ARGS__), .name_of = rf_path_unit, .roles = RF_IN_CSV(csv, RF_CSV_UNIT)},   \
    {"sparsity", FROM(__VA_ARGS__), .name_of = rf_path_sparsity,                                  \
     .roles = RF_IN_CSV(csv, RF_CSV_SPARSITY)},                                                   \
    {"accumulate", FROM(__VA_ARGS__), .name_of = rf_path_accumulate,                              \
     .roles = RF_IN_CSV(csv, RF_CSV_ACCUMULATE)}

/* They end the CSV of each table that can hold a GEMM. People get all but the layout in one cell. */
#define RF_GEMM_COLUMNS(at, FROM, ...)                                              \
    {"a_type", FROM(__VA_ARGS__.a)}, {"b_type", FROM(__VA_ARGS__.b)},               \
    {"accumulator", FROM(__VA_ARGS__.accumulator)},                                 \
    {"output_type", FROM(__VA_ARGS__.output)}, {"layout", FROM(__VA_ARGS__.layout)}, \
    {"types", FROM(__VA_ARGS__), .phrase_of = rf_gemm_types, .roles = RF_JSON_ONLY, \
     RF_SHOW(at, "A x B + sum -> out", TEXT)}
// clang-format on
