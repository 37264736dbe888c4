/* The catalogue as a document. */
#include "catalog/devices.h"
#include "report/columns.h"
#include "report/report.h"

#define RF_ROW struct rf_spec
static const struct rf_column catalog_columns[] = {
    {"gpu", RF_AT(id), RF_SHOW(1, "GPU", TEXT)},
    {"name", RF_AT(name), RF_SHOW(2, "Name", TEXT)},
    {"chip", RF_AT(chip), RF_SHOW(3, "Chip", TEXT)},
    {"sms", RF_AT(sms), RF_SHOW(4, "SMs", COUNT)},
    {"memory_bytes", RF_AT(memory_bytes), RF_SHOW(5, "Memory", GIB)},
    {"dram_bytes_per_s", RF_AT(dram_bytes_per_s), RF_SHOW(6, "Bandwidth", BYTES_PER_S)},
    {"fp32_ops_per_s", RF_AT(peak_ops_per_s[RF_FP32_VECTOR]), RF_SHOW(7, "FP32", OPS_PER_S)},
    {"fp16_tensor_ops_per_s", RF_AT(peak_ops_per_s[RF_FP16_TENSOR]),
     RF_SHOW(8, "FP16 tensor", OPS_PER_S)},
    {"fp8_ops_per_s", RF_AT(peak_ops_per_s[RF_FP8_TENSOR]), RF_SHOW(9, "FP8", OPS_PER_S)},
    {"tdp_w", RF_AT(tdp_w)},
};
#undef RF_ROW

struct peak {
    const struct rf_spec *spec;
    enum rf_path path; /* the dense one */
    double dense_ops_per_s, sparse_ops_per_s, ridge, ops_per_sm_clock, clock_hz;
};

#define RF_ROW struct peak
static const struct rf_column peak_columns[] = {
    {"gpu", RF_VIA(spec, id)},
    {"path", RF_AT(path), .name_of = rf_path_name, RF_SHOW(1, "Path", TEXT), .roles = RF_JSON_ONLY},
    {"precision", RF_AT(path), RF_PRECISION},
    {"unit", RF_AT(path), .name_of = rf_path_unit},
    {"dense_ops_per_s", RF_AT(dense_ops_per_s), RF_SHOW(2, "Dense", OPS_PER_S)},
    {"sparse_ops_per_s", RF_AT(sparse_ops_per_s), RF_SHOW(3, "2:4 sparse", OPS_PER_S)},
    {"dram_bytes_per_s", RF_VIA(spec, dram_bytes_per_s)},
    {"ridge", RF_AT(ridge), RF_SHOW(6, "Ridge (op/byte)", RATIO)},
    {"accumulate", RF_AT(path), .name_of = rf_path_accumulate},
    {"ops_per_sm_clock", RF_AT(ops_per_sm_clock), RF_SHOW(4, "Per SM per clock", COUNT)},
    {"clock_hz", RF_AT(clock_hz), RF_SHOW(5, "At", HERTZ)},
    RF_NOTES_COLUMN,
};

static const struct rf_table_layout catalog = {"devices", "Devices (dense datasheet peaks)",
                                               RF_COLUMNS(catalog_columns)};
static const struct rf_table_layout peaks = {"peaks", "Datasheet peaks", RF_COLUMNS(peak_columns)};

enum rf_status rf_describe_catalog(struct rf_document *document, struct rf_error *err)
{
    struct rf_cards cards;
    RF_TRY(rf_cards_load(&cards, err));
    for (size_t i = 0; i < cards.count; i++)
        rf_document_add(document, &catalog, &cards.specs[i]);
    return RF_OK;
}

static void add_peak(struct rf_document *document, const struct rf_spec *spec, enum rf_path path)
{
    struct peak peak = {.spec = spec,
                        .path = path,
                        .dense_ops_per_s = spec->peak_ops_per_s[path],
                        .sparse_ops_per_s = RF_UNKNOWN,
                        .ridge = rf_ratio(spec->peak_ops_per_s[path], spec->dram_bytes_per_s),
                        .ops_per_sm_clock = spec->ops_per_sm_clock[path],
                        .clock_hz = rf_spec_datasheet_clock_hz(spec, path)};
    for (int sparse = 0; sparse < RF_PATH_COUNT; sparse++)
        if (sparse != path && rf_paths[sparse].dense == path)
            peak.sparse_ops_per_s = spec->peak_ops_per_s[sparse];
    const struct rf_row row = rf_document_add(document, &peaks, &peak);
    if (!rf_is_known(peak.dense_ops_per_s))
        rf_row_note(row, "no published figure");
    rf_row_note_text(row, spec->discrepancy[path]);
}

static void add_fact(struct rf_document *document, const char *label, double value,
                     const char *unit)
{
    if (rf_is_known(value))
        rf_document_fact(document, label, "%g%s", value, unit);
}

void rf_describe_spec(struct rf_document *document, const struct rf_spec *spec)
{
    rf_document_fact(document, "Card", "%s (%s)", spec->name, spec->id);
    rf_document_fact(document, "Chip", "%s", spec->chip);
    add_fact(document, "SMs", spec->sms, "");
    add_fact(document, "Clock", spec->max_clock_hz / 1e6, " MHz at most");
    add_fact(document, "Memory", spec->memory_bytes / 0x1p30, " GiB");
    add_fact(document, "DRAM", spec->dram_bytes_per_s / 1e9, " GB/s");
    add_fact(document, "L2", spec->l2_bytes / 0x1p20, " MiB");
    add_fact(document, "Power", spec->tdp_w, " W");

    char absent[256] = "";
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        if (rf_spec_lacks(spec, path) && rf_paths[path].is_headline)
            RF_APPEND(absent, ", ", rf_paths[path].name);
        const bool exists = spec->architecture[0] ? !rf_spec_lacks(spec, path)
                                                  : rf_is_known(spec->peak_ops_per_s[path]);
        if (exists && !rf_path_is_sparse(path))
            add_peak(document, spec, path);
    }
    rf_document_fact(document, "Absent", "%s", absent);
}
