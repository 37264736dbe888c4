/* Kernel time by NVTX range, for programs. People see the tree of scopes. */
#include "report/profile/tables.h"

enum { MOST_SHOWN = 20 };

#define RF_ROW struct rf_range_totals
static const struct rf_column columns[] = {
    {"range", RF_AT(path)},
    {"launches", RF_AT(launches)},
    {"seconds", RF_AT(seconds)},
    {"pct_of_time", RF_AT(pct_of_time)},
    {"judged_s", RF_AT(judged_s)},
    {"ops", RF_AT(ops)},
    {"dram_bytes", RF_AT(dram_bytes)},
    {"pct_of_roof", RF_AT(pct_of_roof)},
    {"headroom_s", RF_AT(headroom_s)},
    RF_RUN_COLUMN(0),
    RF_NOTES_COLUMN,
};

static const struct rf_table_layout layout = {"ranges", "Kernels by NVTX range",
                                              RF_COLUMNS(columns)};

void rf_add_ranges(const struct rf_section *section, const struct rf_range_totals *ranges,
                   size_t count)
{
    rf_document_table(section->document, &layout);
    for (size_t i = 0; i < count; i++) {
        const struct rf_row row = rf_section_add(section, &layout, &ranges[i]);
        rf_row_notes(row, &ranges[i].notes);
        if (i >= MOST_SHOWN)
            rf_row_hide(row);
    }
}
