/* Random operands beside zeros. They may come from two runs, so the pairs are made from the rows
 * that the document already has. */
#include <string.h>

#include "base/json.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"probe", "Probe", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    RF_GEMM_COLUMN,
    {"random_ops_per_s", "Random", RF_CELL_OPS_PER_S},
    {"zeros_ops_per_s", "Zeros", RF_CELL_OPS_PER_S},
    {"zeros_gain_pct", "Gain", RF_CELL_CHANGE},
    {"random_sm_clock_hz", "Clock, random", RF_CELL_HERTZ},
    {"zeros_sm_clock_hz", "Clock, zeros", RF_CELL_HERTZ},
    {"random_power_w", "Power, random", RF_CELL_WATTS},
    {"zeros_power_w", "Power, zeros", RF_CELL_WATTS},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "operands",
    .title = "Random operands beside zeros (real work is like the random ones)",
    .csv_header = "probe,rung,path,precision,random_ops_per_s,zeros_ops_per_s,zeros_gain_pct,"
                  "random_sm_clock_hz,zeros_sm_clock_hz,random_power_w,zeros_power_w,random_shape,"
                  "zeros_shape,run,notes," RF_GEMM_KEYS,
    .old_view = view,
};

/* Keeps each card's fastest row of each probe with these operands. */
static json_t *index_rows(struct rf_document *document, const char *operands)
{
    const struct rf_table *table = rf_document_find_table(document, "measurements");
    json_t *index = json_object();
    document->exhausted |= !index;
    for (size_t i = 0; table && i < json_array_size(table->rows); i++) {
        json_t *row = json_array_get(table->rows, i);
        if (strcmp(rf_json_get_text(row, "operands"), operands) != 0 ||
            !json_object_get(row, "path") || strcmp(rf_json_get_text(row, "rung"), "sweep") == 0)
            continue;
        char key[768];
        rf_format(key, sizeof key, "%s %s", rf_json_get_text(row, "card"),
                  rf_json_get_text(row, "probe"));
        char *ending = strrchr(key, '.');
        if (ending && strcmp(ending, ".zeros") == 0)
            *ending = '\0';
        const double best = rf_json_get_number(json_object_get(index, key), "rate");
        if (!(best >= rf_json_get_number(row, "rate")))
            document->exhausted |= json_object_set(index, key, row) != 0;
    }
    return index;
}

static void set_side(struct rf_row row, const char *side, const json_t *measured)
{
    static const char *const numbers[][2] = {
        {"ops_per_s", "rate"}, {"sm_clock_hz", "sm_clock_hz"}, {"power_w", "power_w"}};
    char key[64];
    for (size_t i = 0; i < RF_COUNT(numbers); i++) {
        rf_format(key, sizeof key, "%s_%s", side, numbers[i][0]);
        rf_row_number(row, key, rf_json_get_number(measured, numbers[i][1]));
    }
    rf_format(key, sizeof key, "%s_shape", side);
    rf_row_text(row, key, rf_json_get_text(measured, "shape"));
}

static void add_pair(struct rf_document *document, const json_t *random, const json_t *zeros)
{
    static const char *const shared[] = {"probe",       "rung",        "path",   "precision",
                                         "run",         "types",       "a_type", "b_type",
                                         "accumulator", "output_type", "layout"};
    const struct rf_row row = rf_document_row(document, &layout);
    for (size_t i = 0; i < RF_COUNT(shared); i++)
        rf_row_text(row, shared[i], rf_json_get_text(random, shared[i]));
    set_side(row, "random", random);
    set_side(row, "zeros", zeros);
    rf_row_number(
        row, "zeros_gain_pct",
        rf_percent(rf_json_get_number(zeros, "rate"), rf_json_get_number(random, "rate")) - 100);
    if (strcmp(rf_json_get_text(random, "shape"), rf_json_get_text(zeros, "shape")) != 0)
        rf_row_note(row, "the best shapes differ");
}

void rf_pair_operands(struct rf_document *document, const struct rf_run *run)
{
    bool has_zeros = rf_document_find_table(document, layout.key) != NULL;
    for (size_t i = 0; i < run->measurement_count; i++)
        has_zeros |= strcmp(run->measurements[i].conditions.operands, "zeros") == 0;
    const struct rf_table *table = has_zeros ? rf_document_table(document, &layout) : NULL;
    if (!table)
        return;
    json_array_clear(table->rows);
    json_t *random = index_rows(document, "random");
    json_t *zeros = index_rows(document, "zeros");
    const char *key;
    json_t *row;
    json_object_foreach (random, key, row) {
        if (json_object_get(zeros, key))
            add_pair(document, row, json_object_get(zeros, key));
    }
    json_decref(random);
    json_decref(zeros);
}
