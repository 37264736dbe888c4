#include "report/device_tables.h"

#include "catalog/devices.h"
#include "report/section.h"

static const struct rf_old_column catalog_view[] = {
    {"gpu", "GPU", RF_CELL_TEXT},
    {"name", "Name", RF_CELL_TEXT},
    {"chip", "Chip", RF_CELL_TEXT},
    {"sms", "SMs", RF_CELL_COUNT},
    {"memory_bytes", "Memory", RF_CELL_GIB},
    {"dram_bytes_per_s", "Bandwidth", RF_CELL_BYTES_PER_S},
    {"fp32_ops_per_s", "FP32", RF_CELL_OPS_PER_S},
    {"fp16_tensor_ops_per_s", "FP16 tensor", RF_CELL_OPS_PER_S},
    {"fp8_ops_per_s", "FP8", RF_CELL_OPS_PER_S},
    {0},
};

static const struct rf_table_layout catalog = {
    .key = "devices",
    .title = "Devices (dense datasheet peaks)",
    .csv_header = "gpu,name,chip,sms,memory_bytes,dram_bytes_per_s,fp32_ops_per_s,fp16_tensor_ops_"
                  "per_s,fp8_ops_"
                  "per_s,tdp_w",
    .old_view = catalog_view,
};

static const struct rf_old_column peaks_view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"dense_ops_per_s", "Dense", RF_CELL_OPS_PER_S},
    {"sparse_ops_per_s", "2:4 sparse", RF_CELL_OPS_PER_S},
    {"ops_per_sm_clock", "Per SM per clock", RF_CELL_COUNT},
    {"clock_hz", "At", RF_CELL_HERTZ},
    {"ridge", "Ridge (op/byte)", RF_CELL_RATIO},
    {0},
};

static const struct rf_table_layout peaks = {
    .key = "peaks",
    .title = "Datasheet peaks",
    .csv_header = "gpu,precision,unit,dense_ops_per_s,sparse_ops_per_s,dram_bytes_per_s,ridge,"
                  "accumulate,ops_per_"
                  "sm_clock,clock_hz,notes",
    .old_view = peaks_view,
};

enum rf_status rf_describe_catalog(struct rf_document *document, struct rf_error *err)
{
    for (size_t i = 0; i < rf_catalog_size(); i++) {
        struct rf_spec spec;
        RF_TRY(rf_catalog_entry(i, &spec, err));
        const struct rf_row row = rf_document_row(document, &catalog);
        rf_row_text(row, "gpu", spec.id);
        rf_row_text(row, "name", spec.name);
        rf_row_text(row, "chip", spec.chip);
        rf_row_number(row, "sms", spec.sms);
        rf_row_number(row, "memory_bytes", spec.memory_bytes);
        rf_row_number(row, "dram_bytes_per_s", spec.dram_bytes_per_s);
        rf_row_number(row, "fp32_ops_per_s", spec.peak_ops_per_s[RF_FP32_VECTOR]);
        rf_row_number(row, "fp16_tensor_ops_per_s", spec.peak_ops_per_s[RF_FP16_TENSOR]);
        rf_row_number(row, "fp8_ops_per_s", spec.peak_ops_per_s[RF_FP8_TENSOR]);
        rf_row_number(row, "tdp_w", spec.tdp_w);
    }
    return RF_OK;
}

static void add_peak(struct rf_document *document, const struct rf_spec *spec, enum rf_path path)
{
    const struct rf_row row = rf_document_row(document, &peaks);
    rf_row_text(row, "gpu", spec->id);
    rf_row_path(row, path);
    json_object_del(row.cells, "sparsity"); /* the row has both */
    rf_row_number(row, "dense_ops_per_s", spec->peak_ops_per_s[path]);
    for (int sparse = 0; sparse < RF_PATH_COUNT; sparse++)
        if (sparse != path && rf_paths[sparse].dense == path)
            rf_row_number(row, "sparse_ops_per_s", spec->peak_ops_per_s[sparse]);
    rf_row_number(row, "dram_bytes_per_s", spec->dram_bytes_per_s);
    rf_row_number(row, "ridge", rf_ratio(spec->peak_ops_per_s[path], spec->dram_bytes_per_s));
    rf_row_number(row, "ops_per_sm_clock", spec->ops_per_sm_clock[path]);
    rf_row_number(row, "clock_hz", rf_spec_datasheet_clock_hz(spec, path));
    if (!rf_is_known(spec->peak_ops_per_s[path]))
        rf_row_note(row, "no published figure");
    if (spec->discrepancy[path][0])
        rf_row_note(row, "%s", spec->discrepancy[path]);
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
            rf_append(absent, sizeof absent, ", ", rf_paths[path].name);
        const bool exists = spec->architecture[0] ? !rf_spec_lacks(spec, path)
                                                  : rf_is_known(spec->peak_ops_per_s[path]);
        if (exists && !rf_path_is_sparse(path))
            add_peak(document, spec, path);
    }
    rf_document_fact(document, "Absent", "%s", absent);
}
