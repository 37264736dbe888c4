/* What an operation costs, wherever the card's energy counter was read. */
#include "analysis/measurement.h"
#include "report/section.h"

#define RF_ROW struct rf_energy
static const struct rf_column columns[] = {
    {"probe", RF_VIA(m, name), RF_SHOW(1, "Probe", TEXT)},
    {"shape", RF_VIA(m, shape)},
    {"rung", RF_VIA(m, rung), .names = rf_rung_names},
    RF_PATH_COLUMNS(0, RF_CSV_TO_UNIT, RF_VIA, m, path),
    {"operands", RF_VIA(m, conditions.operands), RF_SHOW(4, "Operands", TEXT)},
    {"ops_per_s", RF_VIA(m, rate.value), RF_SHOW(5, "Rate", OPS_PER_S)},
    {"energy_j", RF_VIA(m, conditions.energy_j), RF_SHOW(9, "Energy", JOULES)},
    {"energy_s", RF_VIA(m, conditions.energy_s), RF_SHOW(10, "Over", SECONDS)},
    {"mean_power_w", RF_AT(mean_power_w), RF_SHOW(6, "Mean power", WATTS)},
    {"joules_per_op", RF_AT(joules_per_op), RF_SHOW(7, "Per operation", JOULES)},
    {"ops_per_s_per_w", RF_AT(ops_per_s_per_w), RF_SHOW(8, "Efficiency", OPS_PER_JOULE)},
    RF_RUN_COLUMN(2),
    RF_NOTES_COLUMN,
    RF_GEMM_COLUMNS(3, RF_VIA, m, gemm),
};

static const struct rf_table_layout table = {
    "energy", "Energy (the whole card's, idle power included)", RF_COLUMNS(columns)};

void rf_add_energy(const struct rf_section *section)
{
    rf_document_table(section->document, &table);
    RF_EACH (m, section->run->measurements, section->run->measurement_count) {
        const struct rf_energy energy = rf_energy_of(m);
        if (m->outcome != RF_MEASURED || !(energy.mean_power_w > 0) ||
            !rf_section_has_path(section, m))
            continue;
        const struct rf_row row = rf_section_add(section, &table, &energy);
        if (energy.is_rough)
            rf_row_note(row, "rough: the counter moves about ten times a second, and was read for "
                             "under one");
    }
}
