#include "report/bench/doctor_table.h"

static const char *const statuses[] = {
    [RF_DOCTOR_OK] = "ok", [RF_DOCTOR_WARNING] = "warning", [RF_DOCTOR_BLOCKED] = "blocked"};

static const struct rf_old_column view[] = {
    {"check", "Check", RF_CELL_TEXT},
    {"status", "Status", RF_CELL_TEXT},
    {"detail", "Detail", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout layout = {
    .key = "checks",
    .title = "Checks",
    .csv_header = "check,status,detail,notes",
    .old_view = view,
};

void rf_describe_checks(struct rf_document *document, const struct rf_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct rf_doctor_check *check = &diagnosis->checks[i];
        const struct rf_row row = rf_document_row(document, &layout);
        rf_row_text(row, "check", check->name);
        rf_row_text(row, "status", statuses[check->status]);
        rf_row_text(row, "detail", check->detail);
        if (check->status != RF_DOCTOR_OK)
            rf_row_note(row, "%s", check->remedy.message);
    }
}
