/* Nsight Compute's CSV: long (a row per metric), summary (the same, averaged over launches) and
 * raw (a row per launch, under a row of units). */

#include "import/ncu/rules.h"
#include "import/text_format.h"

enum column {
    ID,
    KERNEL,
    PID,
    COMMAND,
    HOST,
    GRID,
    BLOCK,
    DEVICE,
    CC,
    METRIC,
    UNIT,
    VALUE,
    INVOCATIONS,
    MINIMUM,
    MAXIMUM,
    AVERAGE,
    RULE,
    COLUMN_COUNT
};

static const char *const titles[COLUMN_COUNT] = {
    "ID",          "Kernel Name", "Process ID", "Process Name", "Host Name",        "Grid Size",
    "Block Size",  "Device",      "CC",         "Metric Name",  "Metric Unit",      "Metric Value",
    "Invocations", "Minimum",     "Maximum",    "Average",      "Rule Description",
};

static const char export_hint[] = "export it with `ncu --import REPORT --csv --page raw`";

struct reader {
    struct rf_import *import;
    const struct rf_line *line;
    int columns[COLUMN_COUNT];
    bool is_summary;
    bool has_advice_after_value;      /* or nothing: those cells hold no numbers */
    size_t width;                     /* cells that a whole row has at least */
    const char **titles;              /* raw form: by column; NULL for one that is no metric */
    const struct rf_metric **metrics; /* raw form; NULL until the row of units is read */
};

static const char *cell(const struct reader *r, enum column column)
{
    return rf_line_cell(r->line, r->columns[column]);
}

static bool is_raw(const struct reader *r)
{
    return r->columns[METRIC] < 0;
}

static const char *mode_of_header(const struct rf_line *line)
{
    if (rf_line_column(line, titles[KERNEL]) < 0)
        return NULL;
    bool names_metrics = rf_line_column(line, titles[METRIC]) >= 0;
    for (size_t i = 0; i < line->cell_count; i++)
        names_metrics |= strstr(line->cells[i], "__") != NULL;
    return names_metrics ? RF_MODE_NCU : NULL;
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    struct reader *r = state;
    r->import = import;
    r->line = &import->line;
    for (int column = 0; column < COLUMN_COUNT; column++)
        r->columns[column] = rf_line_column(r->line, titles[column]);
    r->is_summary = !is_raw(r) && r->columns[INVOCATIONS] >= 0 && r->columns[AVERAGE] >= 0;
    if (r->is_summary) {
        r->columns[VALUE] = r->columns[AVERAGE];
        rf_launches_keep_open(&import->launches);
    }
    if ((r->columns[ID] < 0 && !r->is_summary) ||
        (!is_raw(r) && (r->columns[UNIT] < 0 || r->columns[VALUE] < 0)))
        return RF_FAIL_AT(r->line,
                          ": this form of CSV has no row per launch with ID, unit and value; %s",
                          export_hint);
    const char *after_value = rf_line_cell(r->line, r->columns[VALUE] + 1);
    r->has_advice_after_value = !is_raw(r) && (!*after_value || strcasestr(after_value, "Rule"));
    r->width = (size_t)r->columns[VALUE] + 1;
    if (!is_raw(r))
        return RF_OK;

    r->metrics = NULL;
    r->titles = rf_arena_alloc(&import->scratch, r->line->cell_count * sizeof *r->titles);
    for (size_t i = 0; r->titles && i < r->line->cell_count; i++) {
        if (rf_is_metric_name(r->line->cells[i])) {
            r->titles[i] = rf_arena_shared_text(&import->scratch, r->line->cells[i]);
            r->width = i + 1;
        }
    }
    return import->scratch.exhausted ? RF_FAIL_NO_MEMORY(r->line->err) : RF_OK;
}

static bool is_units_row(const struct reader *r)
{
    if (!is_raw(r) || r->metrics || *cell(r, ID) || *cell(r, KERNEL))
        return false;
    for (size_t i = 0; i < r->width; i++)
        if (r->titles[i] && *rf_line_cell(r->line, (int)i))
            return true;
    return false;
}

static enum rf_status read_units(struct reader *r)
{
    r->metrics = rf_arena_alloc(&r->import->scratch, r->width * sizeof(void *));
    for (size_t i = 0; r->metrics && i < r->width; i++)
        if (r->titles[i])
            r->metrics[i] = rf_metrics_find(&r->import->launches.metrics, r->titles[i],
                                            rf_line_cell(r->line, (int)i));
    return r->metrics ? RF_OK : RF_FAIL_NO_MEMORY(r->line->err);
}

static enum rf_status read_raw_metrics(const struct reader *r)
{
    if (!r->metrics)
        return RF_FAIL_AT(r->line, ": the row of units under the header is missing; %s",
                          export_hint);
    for (size_t i = 0; i < r->width; i++)
        if (r->metrics[i])
            RF_TRY(rf_launches_record(&r->import->launches, r->metrics[i],
                                      rf_line_cell(r->line, (int)i), NULL));
    return RF_OK;
}

static enum rf_status read_launch_row(const struct reader *r)
{
    struct rf_launches *launches = &r->import->launches;
    const struct rf_profiled *process = &r->import->process;
    const bool has_path = process->command[0] && strcmp(process->pid, cell(r, PID)) == 0;
    const struct rf_launch_key key = {
        .id = cell(r, ID),
        .kernel = cell(r, KERNEL),
        .pid = cell(r, PID),
        .command = has_path ? process->command : cell(r, COMMAND),
        .host = cell(r, HOST),
        .grid = cell(r, GRID),
        .block = cell(r, BLOCK),
        .device = cell(r, DEVICE),
        .compute_capability = cell(r, CC),
        .launches = r->is_summary ? cell(r, INVOCATIONS) : NULL,
        .series = r->import->header_line,
    };
    RF_TRY(rf_launches_select(launches, &key));
    if (is_raw(r))
        return read_raw_metrics(r);
    if (!*cell(r, METRIC))
        return rf_ncu_rule_read(launches, cell(r, RULE));
    const char *const range[] = {cell(r, MINIMUM), cell(r, MAXIMUM)};
    return rf_launches_record(launches,
                              rf_metrics_find(&launches->metrics, cell(r, METRIC), cell(r, UNIT)),
                              cell(r, VALUE), r->is_summary ? range : NULL);
}

static bool is_number(const char *text)
{
    return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789.,' ")];
}

static bool is_numbered(const struct reader *r)
{
    return is_number(cell(r, r->is_summary ? INVOCATIONS : ID));
}

/* The program's own output may start with a number too, and hold commas. */
static bool is_launch(const struct reader *r)
{
    const char *kernel = cell(r, KERNEL);
    if (!is_numbered(r) || !*kernel || is_number(kernel))
        return false;
    if (r->columns[GRID] >= 0 && *cell(r, GRID) == '(')
        return true;
    /* With no launch shape to go by, it must be a whole row of a process, or of the last one. */
    const struct rf_launches *launches = &r->import->launches;
    const double pid = rf_whole_number(cell(r, PID));
    if (r->columns[PID] < 0)
        return true;
    if (launches->last_process >= 0 && launches->run->processes[launches->last_process].pid == pid)
        return true;
    return rf_is_known(pid) && r->line->cell_count >= r->width;
}

/* As when a number with commas in it has lost its quotes. */
static enum rf_status check_spill(const struct reader *r)
{
    if (!r->has_advice_after_value)
        return rf_line_check_width(r->line, r->import->header_width);
    const bool has_spilled = isdigit((unsigned char)*rf_line_cell(r->line, r->columns[VALUE] + 1));
    return has_spilled ? rf_line_check_width(r->line, r->width) : RF_OK;
}

static bool is_cut_short(const struct reader *r)
{
    /* A rule's advice, after the value, may run over several lines. */
    if (r->line->cell_count > r->width)
        return false;
    /* Spreadsheets drop a row's last cells when they are empty, so only the file's end tells. */
    return r->line->has_open_quote || (r->line->cell_count < r->width && r->line->is_unended);
}

/* Whether a row that is no launch holds figures all the same, which must not be dropped. */
static bool holds_metrics(const struct reader *r)
{
    if (r->line->cell_count < r->width)
        return false;
    if (!is_raw(r))
        return is_numbered(r) || (*cell(r, METRIC) && is_number(cell(r, VALUE)));
    size_t filled = 0;
    for (size_t i = 0; i < r->width; i++)
        filled += r->titles[i] && isdigit((unsigned char)*r->line->cells[i]);
    return filled > 0 && (*cell(r, KERNEL) || isdigit((unsigned char)*cell(r, ID)));
}

/* For a row that ends too early to tell more. */
static bool starts_as_launch(const struct reader *r)
{
    if (r->line->cell_count < 2 || !is_number(r->line->cells[0]))
        return false;
    return r->line->is_unended || (*r->line->text == '"' && r->line->has_open_quote) ||
           (is_number(cell(r, PID)) && *cell(r, KERNEL) && r->line->has_open_quote);
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    *is_taken = is_units_row(r);
    if (*is_taken)
        return read_units(r);
    *is_taken = is_launch(r);
    if ((*is_taken || starts_as_launch(r)) && is_cut_short(r))
        return rf_line_cut_short(&import->line);
    if (!*is_taken && holds_metrics(r))
        return RF_FAIL_AT(r->line,
                          " has metrics but no valid ID and kernel name; mend it or delete it");
    if (!*is_taken)
        return RF_OK;
    if (!is_raw(r) && !*cell(r, METRIC))
        return *cell(r, RULE) && !r->is_summary ? read_launch_row(r) : RF_OK;
    RF_TRY(check_spill(r));
    return read_launch_row(r);
}

const struct rf_text_format rf_ncu_csv_format = {
    /* It writes decimal commas in some locales, but never with three digits after them. */
    .presumed_mark = RF_MARK_COMMA,   .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header, .read_header = read_header,
    .read_line = read_line,
};
