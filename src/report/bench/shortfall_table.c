/* Each rate that is below its datasheet's, split into clock and work per clock, with its cause. */
#include "analysis/causes.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"probe", "Probe", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    RF_GEMM_COLUMN,
    {"pct_of_datasheet", "Of sheet", RF_CELL_PERCENT},
    {"clock_pct", "Clock", RF_CELL_PERCENT},
    {"work_per_clock_pct", "Work per clock", RF_CELL_PERCENT},
    {"explanation", "Cause", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "shortfalls",
    .title = "Shortfalls (share of the datasheet = clock x work per clock)",
    .csv_header = "probe,shape,rung,path,level,pct_of_datasheet,clock_pct,work_per_clock_pct,cause,"
                  "explanation,run,notes," RF_GEMM_KEYS,
    .old_view = view,
};

static struct rf_row add_row(const struct rf_section *section, const struct rf_measurement *m,
                             double datasheet, rf_cause_set causes)
{
    char explanation[RF_CAUSE_TEXT_BYTES];
    rf_causes_describe(causes, &section->run->devices[m->device], explanation);
    const struct rf_row row = rf_section_row(section, &layout);
    rf_row_text(row, "probe", m->name);
    rf_row_text(row, "shape", m->shape);
    rf_row_gemm(row, &m->gemm);
    rf_row_text(row, "rung", rf_rung_names[m->rung]);
    rf_row_path(row, m->path);
    rf_row_number(row, "pct_of_datasheet", rf_percent(m->rate.value, datasheet));
    rf_row_text(row, "cause", rf_cause_key(causes));
    rf_row_text(row, "explanation", explanation);
    return row;
}

static void add_path(const struct rf_section *section, const struct rf_measurement *m)
{
    const double near_enough = 0.98;
    const struct rf_spec *spec = &section->roofs.spec;
    const double datasheet = spec->peak_ops_per_s[m->path];
    if (m->caveat || m->rate.origin == RF_PUBLISHED || !(m->rate.value < near_enough * datasheet))
        return;
    const struct rf_shortfall split = rf_shortfall_of(spec, m);
    const rf_cause_set causes = rf_causes_of(section->run, m);
    const struct rf_row row = add_row(section, m, datasheet, rf_causes_fitting(causes, split));
    rf_row_number(row, "clock_pct", 100 * split.clock);
    rf_row_number(row, "work_per_clock_pct", 100 * split.work_per_clock);
    if (m->conditions.sm_clock_hz > 0 && !rf_clock_is_reliable(m))
        rf_row_note(row, "a burst is too short for NVML's clock, so it is not split");
    if (m->rung != RF_RUNG_PEAK && split.work_per_clock < near_enough)
        rf_row_note(row, "a GEMM loses some work per clock on any card, to tiling and memory");
    if (m->rung == RF_RUNG_PEAK && !rf_paths[m->path].is_headline)
        rf_row_hide(row);
}

/* No probe reaches a level's nominal rate, so only a fault on record makes a shortfall of it. */
static void add_level(const struct rf_section *section, const struct rf_measurement *m)
{
    const rf_cause_set faults = RF_CAUSE_BIT(RF_CAUSE_OTHER_PROCESS) |
                                RF_CAUSE_BIT(RF_CAUSE_NARROW_LINK) | RF_CAUSE_BIT(RF_CAUSE_ECC);
    const rf_cause_set causes = rf_causes_of(section->run, m) & faults;
    const double datasheet =
        m->level == RF_DRAM ? section->roofs.spec.dram_bytes_per_s : RF_UNKNOWN;
    if (causes)
        rf_row_text(add_row(section, m, datasheet, causes), "level", rf_level_names[m->level]);
}

void rf_add_shortfalls(const struct rf_section *section)
{
    static const enum rf_level levels[] = {RF_DRAM, RF_HOST_TO_DEVICE, RF_DEVICE_TO_HOST};
    struct rf_roofs own = section->roofs; /* and not those of --roofs */
    own.run = section->run;
    own.device = section->device;
    rf_document_table(section->document, &layout);
    for (int path = 0; path < RF_PATH_COUNT; path++) {
        for (int rung = RF_RUNG_PEAK; rung <= RF_RUNG_SUSTAINED; rung++) {
            const struct rf_measurement *m = rf_best_for_path(&own, rung, path);
            if (m && (section->options->paths & RF_PATH_BIT(path)))
                add_path(section, m);
        }
    }
    for (size_t i = 0; i < RF_COUNT(levels); i++) {
        const struct rf_measurement *m = rf_best_for_level(&own, levels[i]);
        if (m)
            add_level(section, m);
    }
}
