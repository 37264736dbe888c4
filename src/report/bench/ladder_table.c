/* The roofs of a card: each path's ladder, and each memory level. */
#include <string.h>

#include "analysis/shortfall.h"
#include "report/section.h"

static const struct rf_old_column ladder_view[] = {
    {"path", "Path", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"datasheet_ops_per_s", "Datasheet", RF_CELL_OPS_PER_S},
    {"theory_ops_per_s", "Theory at clock", RF_CELL_OPS_PER_S},
    {"peak_ops_per_s", "Instruction peak", RF_CELL_OPS_PER_S},
    {"peak_pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"gemm_ops_per_s", "Best GEMM", RF_CELL_OPS_PER_S},
    {"gemm_pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"fast_gemm_ops_per_s", "Fast accum.", RF_CELL_OPS_PER_S},
    {"sustained_ops_per_s", "Sustained", RF_CELL_OPS_PER_S},
    {"sustained_pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"ridge", "Ridge", RF_CELL_RATIO},
    RF_GEMM_COLUMN,
    {"roof", "Roof", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout ladder = {
    .key = "ladder",
    .title = "Ladder (ridge in op/byte; sparse rates are dense-equivalent)",
    .csv_header = "path,precision,unit,sparsity,accumulate,status,datasheet_ops_per_s,sm_clock_hz,"
                  "theory_ops_per_s,peak_ops_per_s,peak_pct_of_theory,peak_pct_of_datasheet,"
                  "gemm_ops_per_s,gemm_pct_of_datasheet,gemm_shape,roof_ops_per_s,roof,ridge,run,"
                  "notes,sustained_ops_per_s,sustained_pct_of_datasheet,fast_gemm_ops_per_s,"
                  "fast_sustained_ops_per_s," RF_GEMM_KEYS,
    .old_view = ladder_view,
};

static const struct rf_old_column memory_view[] = {
    {"level", "Level", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    {"datasheet_bytes_per_s", "Datasheet", RF_CELL_BYTES_PER_S},
    {"measured_bytes_per_s", "Best measured", RF_CELL_BYTES_PER_S},
    {"pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"probe", "Probe", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout memory = {
    .key = "memory",
    .title = "Memory",
    .csv_header = "level,datasheet_bytes_per_s,measured_bytes_per_s,pct_of_datasheet,probe,roof_"
                  "bytes_per_s,roof,"
                  "run",
    .old_view = memory_view,
};

static void add_peak_rung(struct rf_row row, const struct rf_spec *spec,
                          const struct rf_measurement *peak)
{
    const double expected_share_of_theory = 0.9;
    const double theory = rf_theory_for(spec, peak);
    rf_row_number(row, "sm_clock_hz", peak->conditions.sm_clock_hz);
    rf_row_number(row, "theory_ops_per_s", theory);
    rf_row_number(row, "peak_ops_per_s", peak->rate.value);
    rf_row_number(row, "peak_pct_of_theory", rf_percent(peak->rate.value, theory));
    rf_row_number(row, "peak_pct_of_datasheet",
                  rf_percent(peak->rate.value, spec->peak_ops_per_s[peak->path]));

    const char *throttle = peak->conditions.throttle;
    const bool has_cause = throttle[0] && strcmp(throttle, "none") != 0;
    if (peak->conditions.sm_clock_hz < 0.98 * rf_spec_datasheet_clock_hz(spec, peak->path))
        rf_row_note(row, "the clock ran below the datasheet's%s%s", has_cause ? "; cause: " : "",
                    has_cause ? throttle : "");
    if (peak->caveat)
        rf_row_note(row, "%s, so it is not the roof", peak->caveat);
    else if (peak->rate.value < expected_share_of_theory * theory)
        rf_row_note(row,
                    "the peak kernel reached under 90%% of theory at its clock. Unless another "
                    "process shared the card, that is the kernel's limit and not the card's");
}

static void add_gemm_rung(struct rf_row row, const struct rf_spec *spec,
                          const struct rf_measurement *gemm)
{
    rf_row_number(row, "gemm_ops_per_s", gemm->rate.value);
    rf_row_number(row, "gemm_pct_of_datasheet",
                  rf_percent(gemm->rate.value, spec->peak_ops_per_s[gemm->path]));
    rf_row_text(row, "gemm_shape", gemm->shape);
    if (gemm->caveat)
        rf_row_note(row, "best GEMM: %s", gemm->caveat);
}

static void add_sustained_rung(struct rf_row row, const struct rf_spec *spec,
                               const struct rf_measurement *held)
{
    rf_row_number(row, "sustained_ops_per_s", held->rate.value);
    rf_row_number(row, "sustained_pct_of_datasheet",
                  rf_percent(held->rate.value, spec->peak_ops_per_s[held->path]));
    if (held->caveat)
        rf_row_note(row, "sustained: %s", held->caveat);
}

static void add_fast_rung(struct rf_row row, const char *key, const char *label,
                          const struct rf_measurement *m)
{
    if (!m)
        return;
    rf_row_number(row, key, m->rate.value);
    if (m->caveat)
        rf_row_note(row, "%s with fast accumulation: %s", label, m->caveat);
}

static void add_path(const struct rf_section *section, enum rf_path path)
{
    const struct rf_roofs *roofs = &section->roofs;
    const struct rf_row row = rf_section_row(section, &ladder);
    rf_row_path(row, path);
    if (rf_spec_lacks(&roofs->spec, path)) {
        rf_row_text(row, "status", "absent");
        rf_row_text(row, "roof", "absent");
        return;
    }
    const struct rf_measurement *peak = rf_best_for_path(roofs, RF_RUNG_PEAK, path);
    const struct rf_measurement *gemm = rf_best_for_path(roofs, RF_RUNG_GEMM, path);
    const struct rf_measurement *held = rf_best_for_path(roofs, RF_RUNG_SUSTAINED, path);
    const struct rf_measurement *fast = rf_best_fast_gemm(roofs, RF_RUNG_GEMM, path);
    rf_row_text(row, "status", peak || gemm || held || fast ? "measured" : "not measured");
    rf_row_number(row, "datasheet_ops_per_s", roofs->spec.peak_ops_per_s[path]);
    if (peak)
        add_peak_rung(row, &roofs->spec, peak);
    if (gemm || fast)
        rf_row_gemm(row, gemm ? &gemm->gemm : &fast->gemm);
    if (gemm)
        add_gemm_rung(row, &roofs->spec, gemm);
    if (held)
        add_sustained_rung(row, &roofs->spec, held);
    add_fast_rung(row, "fast_gemm_ops_per_s", "GEMM", fast);
    add_fast_rung(row, "fast_sustained_ops_per_s", "sustained",
                  rf_best_fast_gemm(roofs, RF_RUNG_SUSTAINED, path));
    rf_row_number(row, "roof_ops_per_s", roofs->ops[path].per_s);
    rf_row_text(row, "roof", rf_roof_source_names[roofs->ops[path].source]);
    rf_row_number(row, "ridge", rf_ratio(roofs->ops[path].per_s, roofs->bytes[RF_DRAM].per_s));
    if (roofs->spec.discrepancy[path][0])
        rf_row_note(row, "datasheet: %s", roofs->spec.discrepancy[path]);
}

void rf_add_ladder(const struct rf_section *section, rf_path_set used)
{
    const struct rf_run *run = section->run;
    rf_path_set shown = 0;
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        const bool is_listed = rf_run_is_bench(run) && rf_paths[path].is_headline;
        if ((is_listed && section->roofs.spec.architecture[0]) ||
            ((used & RF_PATH_BIT(path)) && section->roofs.ops[path].source))
            shown |= RF_PATH_BIT(path);
    }
    for (size_t i = 0; i < run->measurement_count && rf_run_is_bench(run); i++)
        if (run->measurements[i].device == section->device &&
            run->measurements[i].path != RF_NO_PATH)
            shown |= RF_PATH_BIT(run->measurements[i].path);

    rf_document_table(section->document, &ladder);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (shown & section->options->paths & RF_PATH_BIT(path))
            add_path(section, path);
}

void rf_add_memory(const struct rf_section *section)
{
    const struct rf_roofs *roofs = &section->roofs;
    rf_document_table(section->document, &memory);
    for (int level = 0; level < RF_LEVEL_COUNT; level++) {
        const struct rf_measurement *best = rf_best_for_level(roofs, level);
        const double datasheet = level == RF_DRAM ? roofs->spec.dram_bytes_per_s : RF_UNKNOWN;
        if (!best && !rf_is_known(datasheet))
            continue;
        const struct rf_row row = rf_section_row(section, &memory);
        rf_row_text(row, "level", rf_level_names[level]);
        rf_row_number(row, "datasheet_bytes_per_s", datasheet);
        if (best) {
            rf_row_number(row, "measured_bytes_per_s", best->rate.value);
            rf_row_number(row, "pct_of_datasheet", rf_percent(best->rate.value, datasheet));
            rf_row_text(row, "probe", best->name);
        }
        if (level < RF_COUNTED_LEVELS) {
            rf_row_number(row, "roof_bytes_per_s", roofs->bytes[level].per_s);
            rf_row_text(row, "roof", rf_roof_source_names[roofs->bytes[level].source]);
        }
    }
}
