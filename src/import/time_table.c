/* Kernel times from nvprof and Nsight Systems: a trace, with a row for each launch, or a summary,
 * with a row for each kernel. */
#include "import/text_format.h"
#include "text/units.h"

enum column {
    NAME,
    TIME,
    LAUNCHES,
    GRID_X,
    GRID_Y,
    GRID_Z,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    REGISTERS,
    DEVICE,
    TYPE,
    COLUMN_COUNT
};

enum { UNIT_BYTES = 16 };
enum profiler { NSYS, NVPROF, PROFILER_COUNT };

/* A table is known by its name, its time, and its launches or its grid. */
static const struct layout {
    enum profiler profiler;
    const char *other_title; /* that it must have too */
    const char *titles[COLUMN_COUNT];
} layouts[] = {
    {NSYS, "GridXYZ", {"Name", "Total Time", "Instances"}},
    {NSYS, "Instances", {"Name", "Total Time", "Instances"}},
    {NSYS,
     "GrdX",
     {"Name", "Duration", NULL, "GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ", "Reg/Trd",
      "Device"}},
    {NVPROF, "Calls", {"Name", "Time", "Calls", [TYPE] = "Type"}},
    {NVPROF,
     "Grid X",
     {"Name", "Duration", NULL, "Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z",
      "Registers Per Thread", "Device"}},
};

struct reader {
    const struct layout *first[PROFILER_COUNT]; /* of each one's first table with kernels */
    const char *time_title;
    bool is_open;
    int columns[COLUMN_COUNT];
    char unit[UNIT_BYTES];
};

/* Finds "Title", "Title (unit)", "Title(unit)" or "Title:dur_unit", but not "Title (%)". */
static int find_column(const struct rf_line *line, const char *title, char unit[UNIT_BYTES])
{
    for (size_t i = 0; title && i < line->cell_count; i++) {
        if (strncasecmp(line->cells[i], title, strlen(title)) != 0)
            continue;
        const char *rest = line->cells[i] + strlen(title);
        rest += strspn(rest, " ");
        const size_t skipped = strncasecmp(rest, ":dur_", 5) == 0 ? 5 : *rest == '(';
        if ((*rest && !skipped) || rest[skipped] == '%')
            continue;
        rf_format(unit, UNIT_BYTES, "%.*s", (int)strcspn(rest + skipped, ")"), rest + skipped);
        return (int)i;
    }
    return -1;
}

static const struct layout *find_layout(const struct rf_line *line)
{
    char unit[UNIT_BYTES];
    /* A user's own table may have these titles, but has no share of the time beside them. */
    const bool has_shares = rf_line_column(line, "Time(%)") >= 0 ||
                            rf_line_column(line, "Time (%)") >= 0 ||
                            rf_line_column(line, "Time:ratio_%") >= 0;
    for (const struct layout *l = layouts; l < layouts + RF_COUNT(layouts); l++)
        if (rf_line_column(line, l->other_title) >= 0 &&
            rf_line_column(line, l->titles[NAME]) >= 0 &&
            find_column(line, l->titles[TIME], unit) >= 0 && (has_shares || l->titles[GRID_X]))
            return l;
    return NULL;
}

static const char *mode_of_header(const struct rf_line *line)
{
    static const char *const modes[PROFILER_COUNT] = {RF_MODE_NSYS, RF_MODE_NVPROF};
    const struct layout *layout = find_layout(line);
    return layout ? modes[layout->profiler] : NULL;
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    struct reader *r = state;
    const struct layout *layout = find_layout(&import->line);
    const struct layout **first = &r->first[layout->profiler];
    const char *above = import->previous_line;
    /* A summary and a trace in one file hold the same launches, which must count once. Old
     * versions of nvprof list API calls under the same titles as kernels. */
    r->is_open = (!*first || *first == layout) && !(above && strcasestr(above, "API calls:"));
    if (!r->is_open)
        return RF_OK;
    *first = layout;
    r->time_title = layout->titles[TIME];
    char unit[UNIT_BYTES];
    for (int column = 0; column < COLUMN_COUNT; column++)
        r->columns[column] =
            find_column(&import->line, layout->titles[column], column == TIME ? r->unit : unit);
    return RF_OK;
}

static size_t cells_starting(const struct rf_line *line, int (*is_of_kind)(int))
{
    size_t count = 0;
    RF_EACH (cell, line->cells, line->cell_count)
        count += is_of_kind((unsigned char)**cell) != 0;
    return count;
}

/* Of a row with no numbers: another table's header, as of API calls or NVTX ranges. */
static bool is_row_of_titles(const struct rf_line *line)
{
    RF_EACH (cell, line->cells, line->cell_count)
        if (rf_is_listed("|Name|Range|Operation|Time (%)|Time(%)|", *cell))
            return cells_starting(line, isalpha) > 1;
    return false;
}

static struct rf_phrase shape_of(const char *const *xyz)
{
    long sizes[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = (long)fmin(rf_known_or(rf_whole_number(xyz[axis]), 1), 1e10);
    return *xyz[0] ? rf_phrase("%ld,%ld,%ld", sizes[0], sizes[1], sizes[2])
                   : (struct rf_phrase){""};
}

static enum rf_status read_kernel(struct rf_import *import, const struct reader *r,
                                  const char *const *cells)
{
    const struct rf_line *line = &import->line;
    struct rf_launches *launches = &import->launches;
    int exponent;
    if (!rf_unit_is_time(r->unit) || !rf_unit_exponent(r->unit, &exponent))
        return RF_FAIL_AT(line,
                          ": the time has no known unit; put it in the header, as in '%s (ns)'",
                          r->time_title);
    double seconds;
    const struct rf_cell time = {cells[TIME], r->time_title, line->number};
    if (!rf_decimal_read(&launches->decimal, time, exponent, &seconds) || !rf_is_known(seconds))
        return RF_FAIL_AT(line, ": %s is '%s', which is no time", time.title, time.text);
    for (size_t i = 0; i < line->cell_count; i++)
        rf_decimal_observe(&launches->decimal, line->cells[i]);

    const struct rf_phrase grid = shape_of(&cells[GRID_X]);
    const struct rf_phrase block = shape_of(&cells[BLOCK_X]);
    const struct rf_launch_key key = {
        .kernel = cells[NAME],
        .pid = import->process.pid,
        .command = import->process.command,
        .grid = grid.text,
        .block = block.text,
        .device = cells[DEVICE],
        .launches = r->columns[LAUNCHES] >= 0 ? cells[LAUNCHES] : NULL,
        .series = line->number,
    };
    RF_TRY(rf_launches_select(launches, &key));
    launches->current->timed_s = seconds;
    return rf_launches_record(
        launches, rf_metrics_find(&launches->metrics, "launch__registers_per_thread", ""),
        cells[REGISTERS], NULL);
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    const struct rf_line *line = &import->line;
    const size_t numbers = cells_starting(line, isdigit);
    r->is_open &= numbers > 0 || !is_row_of_titles(line);
    if (!r->is_open)
        return RF_OK;
    const char *cells[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++)
        cells[column] = rf_line_cell(line, r->columns[column]);
    if (!*cells[NAME] && rf_unit_is_time(cells[TIME])) { /* nvprof's row of units */
        RF_COPY(r->unit, cells[TIME]);
        return RF_OK;
    }
    const bool reaches_name = line->cell_count > (size_t)r->columns[NAME];
    if (numbers > 0 && (reaches_name ? line->has_open_quote : line->is_unended && numbers > 1))
        return rf_line_cut_short(line);
    *is_taken = reaches_name && numbers > 1;
    if (!*is_taken)
        return RF_OK;
    RF_TRY(rf_line_check_width(line, import->header_width));
    if (!*cells[NAME])
        return RF_FAIL_AT(line, " names no kernel");
    const bool is_copy = *cells[NAME] == '['; /* "[CUDA memcpy HtoD]" */
    if (is_copy || (*cells[TYPE] && strcasecmp(cells[TYPE], "GPU activities") != 0))
        return RF_OK;
    return read_kernel(import, r, cells);
}

const struct rf_text_format rf_time_table_format = {
    .presumed_mark = RF_MARK_POINT,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
