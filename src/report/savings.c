#include "report/savings.h"

#include <stdlib.h>

#include "base/json.h"

enum { LARGEST = 3, MOST_SHOWN = 20 };

static const char csv_header[] = "id,kernel,kind,saving_s,pct_of_time,advice,run";

static const struct rf_old_column view[] = {
    {"id", "ID", RF_CELL_ID},
    {"run", "Run", RF_CELL_NAME},
    {"kernel", "Kernel", RF_CELL_NAME},
    {"saving_s", "Saves up to", RF_CELL_SECONDS},
    {"pct_of_time", "Share", RF_CELL_PERCENT},
    {"advice", "Advice", RF_CELL_TEXT},
    {0},
};

static const struct rf_table_layout advice_layout = {
    .key = "advice",
    .title = "Advice (savings are estimates, and may overlap)",
    .csv_header = csv_header,
    .old_view = view,
    .place = RF_IN_APPENDIX,
};

static const struct rf_table_layout savings_layout = {
    .key = "savings",
    .title = "Largest savings (estimates)",
    .csv_header = csv_header,
    .old_view = view,
    .place = RF_IN_SUMMARY,
    .sentence = "{kernel}[ (kernel {id})][ in {run}]: up to {saving_s}, {pct_of_time} of the time. "
                "{advice}",
};

void rf_add_advice(const struct rf_section *section, const struct rf_kernel *kernel,
                   const struct rf_advice *advice, double all_s)
{
    if (section->is_hidden || !advice->kind || !(advice->saving_s > 0))
        return;
    const struct rf_row row = rf_section_row(section, &advice_layout);
    rf_row_number(row, "id", kernel ? kernel->id : RF_UNKNOWN);
    rf_row_text(row, "kernel", kernel ? kernel->name : "Between kernels");
    rf_row_text(row, "kind", rf_advice_names[advice->kind]);
    rf_row_number(row, "saving_s", advice->saving_s);
    rf_row_number(row, "pct_of_time", rf_percent(advice->saving_s, all_s));
    rf_row_text(row, "advice", advice->text);
}

struct ranked {
    json_t *row;
    double saving_s;
    size_t position;
};

static int by_saving(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->saving_s != b->saving_s)
        return a->saving_s < b->saving_s ? 1 : -1;
    return a->position < b->position ? -1 : 1;
}

enum rf_status rf_rank_savings(struct rf_document *document, struct rf_error *err)
{
    const struct rf_table *savings = rf_document_table(document, &savings_layout);
    const struct rf_table *advice = rf_document_table(document, &advice_layout);
    const size_t count = advice ? json_array_size(advice->rows) : 0;
    struct ranked *rows = savings && advice ? calloc(count + 1, sizeof *rows) : NULL;
    if (!rows)
        return RF_FAIL_NO_MEMORY(err);
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_incref(json_array_get(advice->rows, i));
        rows[i] = (struct ranked){row, rf_json_get_number(row, "saving_s"), i};
    }
    qsort(rows, count, sizeof *rows, by_saving);
    json_array_clear(savings->rows);
    for (size_t i = 0; i < count; i++) {
        if (i < LARGEST)
            document->exhausted |= json_array_append(savings->rows, rows[i].row) != 0;
        if (i >= MOST_SHOWN)
            rf_row_hide((struct rf_row){.document = document, .cells = rows[i].row});
        json_array_set_new(advice->rows, i, rows[i].row);
    }
    free(rows);
    return RF_OK;
}
