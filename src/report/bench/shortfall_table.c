/* Each rate that is below its datasheet's, split into clock and work per clock, with its cause. */
#include "analysis/causes.h"
#include "report/section.h"

#define RF_ROW struct rf_low_rate
static const struct rf_column columns[] = {
    {"probe", RF_VIA(m, name), RF_SHOW(1, "Probe", TEXT)},
    {"shape", RF_VIA(m, shape)},
    {"rung", RF_VIA(m, rung), .names = rf_rung_names},
    RF_PATH_COLUMNS(0, RF_CSV_PATH, RF_VIA, m, path),
    {"level", RF_AT(level), .names = rf_level_names},
    {"pct_of_datasheet", RF_AT(pct_of_datasheet), RF_SHOW(4, "Of sheet", PERCENT)},
    {"clock_pct", RF_AT(clock_pct), RF_SHOW(5, "Clock", PERCENT)},
    {"work_per_clock_pct", RF_AT(work_per_clock_pct), RF_SHOW(6, "Work per clock", PERCENT)},
    {"cause", RF_AT(cause)},
    {"explanation", RF_AT(explanation), RF_SHOW(7, "Cause", TEXT)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
    RF_GEMM_COLUMNS(3, RF_VIA, m, gemm),
};

static const struct rf_table_layout table = {
    "shortfalls", "Shortfalls (share of the datasheet = clock x work per clock)",
    RF_COLUMNS(columns)};

static void add_if_low(const struct rf_section *section, const struct rf_measurement *m)
{
    struct rf_low_rate low;
    if (!m || !rf_explain_low_rate(section->run, &section->roofs.spec, m, &low))
        return;
    const struct rf_row row = rf_section_add(section, &table, &low);
    if (m->path != RF_NO_PATH && m->conditions.sm_clock_hz > 0 && !rf_clock_is_reliable(m))
        rf_row_note(row, "a burst is too short for NVML's clock, so it is not split");
    if (low.has_usual_loss)
        rf_row_note(row, "a GEMM loses some work per clock on any card, to tiling and memory");
    if (m->rung == RF_RUNG_PEAK && !rf_paths[m->path].is_headline)
        rf_row_hide(row);
}

void rf_add_shortfalls(const struct rf_section *section)
{
    static const enum rf_level levels[] = {RF_DRAM, RF_HOST_TO_DEVICE, RF_DEVICE_TO_HOST};
    struct rf_roofs own = section->roofs; /* and not those of --roofs */
    own.run = section->run;
    own.device = section->device;
    rf_document_table(section->document, &table);
    for (int path = 0; path < RF_PATH_COUNT; path++)
        for (int rung = RF_RUNG_PEAK; rung <= RF_RUNG_SUSTAINED; rung++)
            if (section->options->paths & RF_PATH_BIT(path))
                add_if_low(section, rf_best_for_path(&own, rung, path));
    for (size_t i = 0; i < RF_COUNT(levels); i++)
        add_if_low(section, rf_best_for_level(&own, levels[i]));
}
