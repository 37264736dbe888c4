/* Every measurement with its conditions, or the reason why it has no figure. */
#include "analysis/causes.h"
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"probe", "Probe", RF_CELL_TEXT},           {"run", "Run", RF_CELL_NAME},
    {"shape", "Shape", RF_CELL_TEXT},           RF_GEMM_COLUMN,
    {"layout", "Layout", RF_CELL_TEXT},         {"rate", "Median", RF_CELL_RATE},
    {"spread", "Spread", RF_CELL_SPREAD},       {"pct_of_theory", "Of theory", RF_CELL_PERCENT},
    {"sm_clock_hz", "SM clock", RF_CELL_HERTZ}, {"power_w", "Power", RF_CELL_WATTS},
    {"throttle", "Throttle", RF_CELL_TEXT},     {0},
};

static const struct rf_table_layout layout = {
    .key = "measurements",
    .title = "Measurements",
    .csv_header =
        "probe,shape,rung,path,level,outcome,rate,rate_of,spread,origin,pct_of_theory,sm_clock_hz,"
        "clock_source,power_w,temperature_c,throttle,operands,run,notes," RF_GEMM_KEYS,
    .old_view = view,
};

/* A bandwidth figure means little unless the level that it names served the bytes. */
static void check_traffic(const struct rf_section *section, const struct rf_measurement *m,
                          struct rf_row row)
{
    const double tolerance = 0.1;
    if (m->kernel < 0 || m->level == RF_NO_LEVEL || (int)m->level >= RF_COUNTED_LEVELS)
        return;
    const struct rf_group group = rf_group_of(section->plans, section->run, (size_t)m->kernel);
    const double known = group.known.bytes[m->level];
    const double share = rf_ratio(group.counted.work.bytes[m->level], known);
    if (share < 1 - tolerance || (m->level == RF_DRAM && share > 1 + tolerance))
        rf_row_note(row, "DISAGREEMENT: counted %s bytes are %.1f%% of the known ones",
                    rf_level_names[m->level], 100 * share);
    if (m->level != RF_DRAM && group.counted.work.bytes[m->level - 1] > tolerance * known)
        rf_row_note(row, "DISAGREEMENT: over 10%% of the bytes came from %s",
                    rf_level_names[m->level - 1]);
}

static void add_row(const struct rf_section *section, const struct rf_measurement *m)
{
    const struct rf_device *device = &section->run->devices[m->device];
    const struct rf_row row = rf_section_row(section, &layout);
    rf_row_text(row, "probe", m->name);
    rf_row_text(row, "shape", m->shape);
    rf_row_gemm(row, &m->gemm);
    rf_row_text(row, "card", device->uuid[0] ? device->uuid : device->name);
    if (m->level == RF_PEER)
        rf_row_hide(row); /* people see it in the table of peers */
    rf_row_text(row, "rung", rf_rung_names[m->rung]);
    rf_row_path(row, m->path);
    rf_row_text(row, "level", m->level == RF_NO_LEVEL ? NULL : rf_level_names[m->level]);
    rf_row_text(row, "outcome", rf_outcome_names[m->outcome]);
    if (m->outcome != RF_MEASURED) {
        rf_row_note(row, "%s: %s", rf_outcome_names[m->outcome], m->rate.reason);
        return;
    }
    rf_row_number(row, "rate", m->rate.value);
    rf_row_text(row, "rate_of", m->path == RF_NO_PATH ? "bytes" : "ops");
    rf_row_number(row, "spread", m->rate.spread);
    rf_row_text(row, "origin", rf_origin_name(m->rate.origin));
    if (m->path != RF_NO_PATH)
        rf_row_number(row, "pct_of_theory",
                      rf_percent(m->rate.value, rf_theory_for(&section->roofs.spec, m)));
    rf_row_number(row, "sm_clock_hz", m->conditions.sm_clock_hz);
    rf_row_text(row, "clock_source", m->conditions.clock_source);
    rf_row_number(row, "power_w", m->conditions.power_w);
    rf_row_number(row, "temperature_c", m->conditions.temperature_c);
    rf_row_text(row, "throttle", m->conditions.throttle);
    rf_row_text(row, "operands", m->conditions.operands);
    if (m->path != RF_NO_PATH && m->conditions.sm_clock_hz > 0 && !rf_clock_is_reliable(m))
        rf_row_note(row, "the clock is NVML's reading, which may be older than the burst");
    if (m->caveat)
        rf_row_note(row, "%s", m->caveat);
    if (m->credit)
        rf_row_note(row, "%s", m->credit);
    check_traffic(section, m, row);
}

void rf_add_measurements(const struct rf_section *section)
{
    rf_document_table(section->document, &layout);
    for (size_t i = 0; i < section->run->measurement_count; i++) {
        const struct rf_measurement *m = &section->run->measurements[i];
        if (m->device == section->device &&
            (m->path == RF_NO_PATH || (section->options->paths & RF_PATH_BIT(m->path))))
            add_row(section, m);
    }
}
