/* What an operation costs, wherever the card's energy counter was read. */
#include "report/section.h"

static const struct rf_old_column view[] = {
    {"probe", "Probe", RF_CELL_TEXT},
    {"run", "Run", RF_CELL_NAME},
    RF_GEMM_COLUMN,
    {"operands", "Operands", RF_CELL_TEXT},
    {"ops_per_s", "Rate", RF_CELL_OPS_PER_S},
    {"mean_power_w", "Mean power", RF_CELL_WATTS},
    {"joules_per_op", "Per operation", RF_CELL_JOULES},
    {"ops_per_s_per_w", "Efficiency", RF_CELL_OPS_PER_JOULE},
    {"energy_j", "Energy", RF_CELL_JOULES},
    {"energy_s", "Over", RF_CELL_SECONDS},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "energy",
    .title = "Energy (the whole card's, idle power included)",
    .csv_header = "probe,shape,rung,path,precision,unit,operands,ops_per_s,energy_j,energy_s,"
                  "mean_power_w,joules_per_op,ops_per_s_per_w,run,notes," RF_GEMM_KEYS,
    .old_view = view,
};

static void add_row(const struct rf_section *section, const struct rf_measurement *m,
                    double power_w)
{
    const double shortest_s = 1;
    const struct rf_row row = rf_section_row(section, &layout);
    rf_row_text(row, "probe", m->name);
    rf_row_text(row, "shape", m->shape);
    rf_row_gemm(row, &m->gemm);
    rf_row_text(row, "rung", rf_rung_names[m->rung]);
    rf_row_path(row, m->path);
    rf_row_text(row, "operands", m->conditions.operands);
    rf_row_number(row, "ops_per_s", m->rate.value);
    rf_row_number(row, "energy_j", m->conditions.energy_j);
    rf_row_number(row, "energy_s", m->conditions.energy_s);
    rf_row_number(row, "mean_power_w", power_w);
    rf_row_number(row, "joules_per_op", power_w / m->rate.value);
    rf_row_number(row, "ops_per_s_per_w", m->rate.value / power_w);
    if (m->conditions.energy_s < shortest_s)
        rf_row_note(row, "rough: the counter moves about ten times a second, and was read for "
                         "under one");
}

void rf_add_energy(const struct rf_section *section)
{
    rf_document_table(section->document, &layout);
    for (size_t i = 0; i < section->run->measurement_count; i++) {
        const struct rf_measurement *m = &section->run->measurements[i];
        const double power_w = rf_ratio(m->conditions.energy_j, m->conditions.energy_s);
        if (m->outcome == RF_MEASURED && power_w > 0 && rf_section_has_path(section, m))
            add_row(section, m, power_w);
    }
}
