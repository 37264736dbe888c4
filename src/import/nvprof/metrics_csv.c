/* nvprof's metrics as CSV: a row for each kernel and metric, averaged over its invocations. */

#include "import/text_format.h"

enum column { KERNEL, INVOCATIONS, METRIC, AVERAGE, DEVICE, MINIMUM, MAXIMUM, COLUMN_COUNT };

static const char *const titles[COLUMN_COUNT] = {"Kernel", "Invocations", "Metric Name", "Avg",
                                                 "Device", "Min",         "Max"};

static const char *mode_of_header(const struct rf_line *line)
{
    for (int column = KERNEL; column <= AVERAGE; column++)
        if (rf_line_column(line, titles[column]) < 0 &&
            !(column == METRIC && rf_line_column(line, "Event Name") >= 0))
            return NULL;
    return RF_MODE_NVPROF;
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    int *columns = state;
    for (int column = 0; column < COLUMN_COUNT; column++)
        columns[column] = rf_line_column(&import->line, titles[column]);
    rf_launches_keep_open(&import->launches);
    return RF_OK;
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    const int *columns = state;
    const struct rf_line *line = &import->line;
    const char *cells[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++)
        cells[column] = rf_line_cell(line, columns[column]);
    const struct rf_metric *metric = rf_metrics_find(&import->launches.metrics, cells[METRIC], "");
    const bool is_whole = !line->has_open_quote && *cells[AVERAGE];
    const bool holds_events = columns[METRIC] < 0; /* which rafter has no use for */
    *is_taken = !holds_events && (metric->target != RF_NOT_KEPT ||
                                  (is_whole && strchr(cells[METRIC], '_') &&
                                   rf_is_known(rf_whole_number(cells[INVOCATIONS]))));
    if (!*is_taken)
        return line->is_unended && line->has_open_quote ? rf_line_cut_short(line) : RF_OK;
    /* Its last cell has no quotes, so a cut shows only as an average below the minimum. */
    if (!is_whole ||
        (line->is_unended && rf_whole_number(cells[AVERAGE]) < rf_whole_number(cells[MINIMUM])))
        return rf_line_cut_short(line);
    RF_TRY(rf_line_check_width(line, import->header_width));
    if (!*cells[KERNEL])
        return RF_FAIL_AT(line, " names no kernel");

    const struct rf_launch_key key = {
        .kernel = cells[KERNEL],
        .pid = import->process.pid,
        .command = import->process.command,
        .device = cells[DEVICE],
        .launches = cells[INVOCATIONS],
        .series = import->header_line,
    };
    RF_TRY(rf_launches_select(&import->launches, &key));
    char level[16];
    const char *bracket = strchr(cells[AVERAGE], '('); /* a utilisation reads "Low (1)" */
    if (bracket && isalpha((unsigned char)*cells[AVERAGE]) && metric->name &&
        strstr(metric->name, ".level")) {
        RF_FORMAT(level, "%.*s", (int)strcspn(bracket + 1, ")"), bracket + 1);
        cells[AVERAGE] = level;
    }
    return rf_launches_record(&import->launches, metric, cells[AVERAGE], NULL);
}

const struct rf_text_format rf_nvprof_metrics_format = {
    .presumed_mark = RF_MARK_POINT,
    .state_bytes = sizeof(int[COLUMN_COUNT]),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
