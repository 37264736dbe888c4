#include "bench/bench.h"
#include "report/report.h"

static const char *const statuses[] = {
    [RF_DOCTOR_OK] = "ok", [RF_DOCTOR_WARNING] = "warning", [RF_DOCTOR_BLOCKED] = "blocked"};

#define RF_ROW struct rf_doctor_check
static const struct rf_column columns[] = {
    {"check", RF_AT(name), RF_SHOW(1, "Check", TEXT)},
    {"status", RF_AT(status), .names = statuses, RF_SHOW(2, "Status", TEXT)},
    {"detail", RF_AT(detail), RF_SHOW(3, "Detail", TEXT)},
    RF_NOTES_COLUMN,
};

static const struct rf_table_layout table = {"checks", "Checks", RF_COLUMNS(columns)};

void rf_describe_checks(struct rf_document *document, const struct rf_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct rf_row row = rf_document_add(document, &table, &diagnosis->checks[i]);
        if (diagnosis->checks[i].status != RF_DOCTOR_OK)
            rf_row_note_text(row, diagnosis->checks[i].remedy.message);
    }
}
