/* Kernel times from nvprof and Nsight Systems, as CSV or as printed: a trace, with a row for each
 * launch, or a summary, with a row for each kernel. */
#include "import/text_format.h"
#include "text/units.h"

enum column {
    NAME,
    TIME,
    LAUNCHES,
    GRID_X, /* or all three, as "(128 1 1)" */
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

enum { UNIT_BYTES = 16, MOST_PRINTED_COLUMNS = 64 };
enum profiler { NSYS, NVPROF, PROFILER_COUNT };

/* A table is known by its name, its time, and its launches or its grid. */
static const struct layout {
    enum profiler profiler;
    bool lists_calls;        /* of the host, which tell only whether graphs were launched */
    const char *other_title; /* that it must have too */
    const char *titles[COLUMN_COUNT];
} layouts[] = {
    {NSYS, false, "GridXYZ", {"Name", "Total Time", "Instances"}},
    {NSYS, false, "Instances", {"Name", "Total Time", "Instances"}},
    {NSYS, false, "Instances", {"Name", "Time", "Instances"}},
    {NSYS, false, "Category", {"Operation", "Total Time", "Instances", [TYPE] = "Category"}},
    {NSYS,
     false,
     "GrdX",
     {"Name", "Duration", NULL, "GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ", "Reg/Trd",
      "Device"}},
    {NSYS, true, "Num Calls", {"Name", "Total Time", "Num Calls"}},
    {NVPROF, false, "Calls", {"Name", "Time", "Calls", [TYPE] = "Type"}},
    {NVPROF,
     false,
     "Grid X",
     {"Name", "Duration", NULL, "Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z",
      "Registers Per Thread", "Device"}},
    {NVPROF,
     false,
     "Grid Size",
     {"Name", "Duration", NULL, "Grid Size", [BLOCK_X] = "Block Size", [REGISTERS] = "Regs*",
      "Device"}},
};

struct reader {
    const struct layout *first[PROFILER_COUNT]; /* of each one's first table with kernels */
    const struct layout *layout;
    bool is_open;
    bool is_among_ranges; /* where nvprof repeats the kernels of each NVTX range */
    bool follows_row;
    int columns[COLUMN_COUNT];
    char unit[UNIT_BYTES];
    char type[32]; /* a printout gives it only where it changes */

    /* Where the dashes under a printout's titles start. */
    size_t starts[MOST_PRINTED_COLUMNS];
    size_t start_count;
    char *row_text;

    double kernel_launches;
    double launch_calls;
    double graph_calls;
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
    if (rf_line_column(line, "Name") < 0 && rf_line_column(line, "Operation") < 0)
        return NULL;
    char unit[UNIT_BYTES];
    /* A user's own table may have these titles, but has no share of the time beside them. */
    const bool has_shares = rf_line_column(line, "Time(%)") >= 0 ||
                            rf_line_column(line, "Time (%)") >= 0 ||
                            rf_line_column(line, "Time:ratio_%") >= 0;
    RF_EACH (l, layouts, RF_COUNT(layouts))
        if (rf_line_column(line, l->other_title) >= 0 &&
            rf_line_column(line, l->titles[NAME]) >= 0 &&
            find_column(line, l->titles[TIME], unit) >= 0 && (has_shares || l->titles[GRID_X]) &&
            /* With a unit there, it is the first nsys's table of calls. */
            !(l->profiler == NVPROF && line->delimiter == RF_ALIGNED && *unit))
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
    const char *above = import->previous_line ? import->previous_line : "";
    /* Old versions of nvprof list API calls under the same titles as kernels, and nsys lists MPI's
     * calls under them with a Source. */
    const bool lists_kernels = !layout->lists_calls && !strcasestr(above, "API calls:") &&
                               !r->is_among_ranges && rf_line_column(&import->line, "Source") < 0;
    /* A summary and a trace in one file hold the same launches, which must count once. */
    if (lists_kernels && !*first)
        *first = layout;
    r->is_open = layout->lists_calls || (lists_kernels && *first == layout);
    if (import->line.delimiter == RF_ALIGNED) /* the last title is padded */
        import->header_width = rf_line_width(&import->line);
    r->layout = layout;
    r->follows_row = true;
    r->start_count = 0;
    r->type[0] = r->unit[0] = '\0';
    char unit[UNIT_BYTES];
    for (int column = 0; column < COLUMN_COUNT; column++)
        r->columns[column] =
            find_column(&import->line, layout->titles[column], column == TIME ? r->unit : unit);
    if (!*r->unit && strstr(above, "(nanoseconds)"))
        RF_COPY(r->unit, "ns");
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
        if (rf_is_listed("|Name|Range|Operation|Kernel Name|Time (%)|Time(%)|", *cell))
            return cells_starting(line, isalpha) > 1;
    return false;
}

static struct rf_phrase shape_of(const char *const *xyz)
{
    char axes[3][16];
    const bool is_joined =
        sscanf(xyz[0], "(%15[0-9] %15[0-9] %15[0-9])", axes[0], axes[1], axes[2]) == 3;
    long sizes[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] =
            (long)fmin(rf_known_or(rf_whole_number(is_joined ? axes[axis] : xyz[axis]), 1), 1e10);
    return *xyz[0] ? rf_phrase("%ld,%ld,%ld", sizes[0], sizes[1], sizes[2])
                   : (struct rf_phrase){""};
}

/* nvprof prints a unit after each time, as "28.000ms". */
static enum rf_status read_time(struct rf_import *import, const struct reader *r, const char *text,
                                double *seconds)
{
    const struct rf_line *line = &import->line;
    const char *title = r->layout->titles[TIME];
    const char *suffix = text + strspn(text, "0123456789.,e+-");
    const bool has_unit = !*r->unit && rf_unit_is_time(suffix);
    const char *unit = has_unit ? suffix : r->unit;
    int exponent;
    if (!rf_unit_is_time(unit) || !rf_unit_exponent(unit, &exponent))
        return RF_FAIL_AT(
            line, ": the time has no known unit; put it in the header, as in '%s (ns)'", title);
    const struct rf_phrase number = rf_phrase("%.*s", has_unit ? (int)(suffix - text) : -1, text);
    if (!rf_decimal_read(&import->launches.decimal,
                         (struct rf_cell){number.text, title, line->number}, exponent, seconds) ||
        !rf_is_known(*seconds))
        return RF_FAIL_AT(line, ": %s is '%s', which is no time", title, text);
    return RF_OK;
}

/* nvprof's printed trace puts the call's id after the name, as "scale(float*) [112]". */
static void drop_call_id(char *name)
{
    char *id = strrchr(name, '[');
    if (id && id > name && id[-1] == ' ' && strcmp(id + 1 + strspn(id + 1, "0123456789"), "]") == 0)
        id[-1] = '\0';
}

static enum rf_status read_kernel(struct rf_import *import, struct reader *r,
                                  const char *const *cells)
{
    const struct rf_line *line = &import->line;
    struct rf_launches *launches = &import->launches;
    double seconds;
    RF_TRY(read_time(import, r, cells[TIME], &seconds));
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
    r->kernel_launches += launches->current->launches;
    return rf_launches_record(
        launches, rf_metrics_find(&launches->metrics, "launch__registers_per_thread", ""),
        cells[REGISTERS], NULL);
}

static void count_call(struct reader *r, const char *const *cells)
{
    const double calls = rf_known_or(rf_whole_number(cells[LAUNCHES]), 0);
    if (strstr(cells[NAME], "GraphLaunch"))
        r->graph_calls += calls;
    else if (strstr(cells[NAME], "Launch") && strstr(cells[NAME], "Kernel"))
        r->launch_calls += calls;
}

static void read_rule(struct reader *r, const char *text)
{
    if (r->start_count > 0 || text[strspn(text, " -")])
        return;
    for (size_t at = 0; text[at] && r->start_count < MOST_PRINTED_COLUMNS; at++)
        if (text[at] == '-' && (at == 0 || text[at - 1] == ' '))
            r->starts[r->start_count++] = at;
}

/* Cuts the row in the space before each of the rule's dashes. False if that would cut a cell. */
static bool cut_at_rule(const struct reader *r, char *text, char **printed)
{
    const size_t length = strlen(text);
    for (size_t i = 1; i < r->start_count; i++)
        if (r->starts[i] >= length || text[r->starts[i] - 1] != ' ')
            return false;
    for (size_t i = 0; i < r->start_count; i++) {
        char *begin = text + (i > 0 ? r->starts[i] : 0);
        char *end = text + (i + 1 < r->start_count ? r->starts[i + 1] - 1 : length);
        while (end > begin && end[-1] == ' ')
            end--;
        *end = '\0';
        printed[i] = begin + strspn(begin, " ");
    }
    return true;
}

/* Spaces part a printout's cells, but some cells are empty and some hold spaces. Gives the row one
 * cell for each title, or else returns false. */
static bool realign(struct rf_import *import, struct reader *r)
{
    struct rf_line *line = &import->line;
    const size_t width = import->header_width;
    if (width > line->cell_capacity)
        return false;
    line->cell_count = rf_line_width(line);
    if (line->cell_count + 1 == width && r->columns[TYPE] == 0) {
        memmove(line->cells + 1, line->cells, line->cell_count * sizeof *line->cells);
        line->cells[0] = r->type;
    } else if (line->cell_count != width) {
        r->row_text = rf_arena_resize(&import->scratch, r->row_text, line->length + 1);
        if (r->start_count != width || !r->row_text ||
            !cut_at_rule(r, memcpy(r->row_text, line->text, line->length + 1), line->cells))
            return false;
    }
    line->cell_count = width;
    return true;
}

/* The program's own output may stand among a printout's rows. */
static enum rf_status find_printed_row(struct rf_import *import, struct reader *r, bool *is_row)
{
    struct rf_line *line = &import->line;
    const size_t numbers = cells_starting(line, isdigit);
    const bool follows_row = r->follows_row;
    if (rf_line_filled(line) == 0 || line->cells[0][0] == '-') {
        read_rule(r, line->text);
        return RF_OK;
    }
    r->follows_row = *is_row = numbers > 0 && realign(import, r) &&
                               !isdigit((unsigned char)*rf_line_cell(line, r->columns[NAME]));
    const bool is_cut = !*is_row && follows_row && numbers > (line->is_unended ? 0 : 2);
    return is_cut ? rf_line_cut_short(line) : RF_OK;
}

static enum rf_status read_row(struct rf_import *import, struct reader *r, const char *const *cells)
{
    const struct rf_line *line = &import->line;
    RF_TRY(rf_line_check_width(line, import->header_width));
    if (!*cells[NAME])
        return RF_FAIL_AT(line, " names no kernel");
    if (*cells[TYPE] && cells[TYPE] != r->type)
        RF_COPY(r->type, cells[TYPE]);
    if (r->layout->lists_calls || strcmp(r->type, "CUDA_API") == 0) {
        count_call(r, cells);
        return RF_OK;
    }
    const bool is_copy = *cells[NAME] == '['; /* "[CUDA memcpy HtoD]" */
    if (is_copy || strncmp(cells[NAME], "MPI_", 4) == 0 ||
        (*r->type && !rf_is_listed("|GPU activities|GPU activities:|CUDA_KERNEL|", r->type)))
        return RF_OK;
    if (r->layout->profiler == NVPROF)
        drop_call_id(line->cells[r->columns[NAME]]);
    return read_kernel(import, r, cells);
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    const struct rf_line *line = &import->line;
    const size_t numbers = cells_starting(line, isdigit);
    if (numbers == 0 && strstr(line->text, " result:"))
        r->is_among_ranges = strstr(line->text, "NVTX result:") != NULL;
    r->is_open &= numbers > 0 || !is_row_of_titles(line);
    if (!r->is_open)
        return RF_OK;
    if (line->delimiter == RF_ALIGNED) {
        bool is_row = false;
        RF_TRY(find_printed_row(import, r, &is_row));
        if (!is_row)
            return RF_OK;
    }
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
    return *is_taken ? read_row(import, r, cells) : RF_OK;
}

/* Had the graphs' kernels been traced, there would be more kernels than calls that launch one. */
static enum rf_status finish(struct rf_import *import, void *state)
{
    const struct reader *r = state;
    struct rf_run *run = import->launches.run;
    RF_NEED_MEMORY(!import->scratch.exhausted, import->line.err);
    if (r->graph_calls == 0 || r->kernel_launches > r->launch_calls)
        return RF_OK;
    const struct rf_phrase loss =
        rf_phrase("it lacks the kernels that ran in CUDA graphs (graph launches: %.0f); record "
                  "again with `nsys profile --cuda-graph-trace=node`",
                  r->graph_calls);
    if (import->launches.count == 0)
        return RF_FAIL(import->line.err, RF_ERR_INPUT, "%s", loss.text);
    run->incomplete = rf_arena_text(&run->arena, loss.text);
    return RF_OK;
}

const struct rf_text_format rf_time_table_format = {
    .has_printout = true,
    .presumed_mark = RF_MARK_POINT,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
    .finish = finish,
};
