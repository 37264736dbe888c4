/* The CSV that Nsight Compute's window exports: a line per metric, as "name [unit]", and a column
 * per launch. */
#include "import/text_format.h"

struct reader {
    const char **ids;
    struct rf_launch **launches; /* NULL until the line that names them */
    size_t count;
};

static const char *mode_of_header(const struct rf_line *line)
{
    const size_t width = rf_line_width(line);
    bool is_row_of_ids = width > 1 && strcasecmp(line->cells[0], "ID") == 0;
    for (size_t i = 1; is_row_of_ids && i < width; i++)
        is_row_of_ids = rf_is_known(rf_whole_number(line->cells[i]));
    return is_row_of_ids ? RF_MODE_NCU : NULL;
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    struct reader *r = state;
    *r = (struct reader){.count = rf_line_width(&import->line) - 1};
    r->ids = rf_arena_alloc(&import->scratch, r->count * sizeof *r->ids);
    for (size_t i = 0; r->ids && i < r->count; i++)
        r->ids[i] = rf_arena_text(&import->scratch, import->line.cells[i + 1]);
    return import->scratch.exhausted ? RF_FAIL_NO_MEMORY(import->line.err) : RF_OK;
}

static enum rf_status open_launches(struct rf_import *import, struct reader *r)
{
    rf_launches_keep_open(&import->launches);
    r->launches = rf_arena_alloc(&import->scratch, r->count * sizeof(void *));
    RF_NEED_MEMORY(r->launches, import->line.err);
    for (size_t i = 0; i < r->count; i++) {
        const struct rf_launch_key key = {.id = r->ids[i],
                                          .kernel = rf_line_cell(&import->line, (int)i + 1),
                                          .series = import->header_line};
        if (!*key.kernel)
            return RF_FAIL_AT(&import->line, " names no kernel for launch %s", key.id);
        RF_TRY(rf_launches_select(&import->launches, &key));
        r->launches[i] = import->launches.current;
    }
    return RF_OK;
}

/* False if the line is a metric's, and does not describe the launch. */
static bool describe(struct rf_arena *arena, struct rf_launch *launch, const char *title,
                     const char *text)
{
    const double digit = rf_whole_number(text) < 100 ? rf_whole_number(text) : 0;
    if (strcasecmp(title, "Demangled Name") == 0 && *text)
        launch->name = rf_arena_shared_text(arena, text);
    else if (strcasecmp(title, "Device Name") == 0)
        launch->card = rf_arena_shared_text(arena, text);
    else if (strcasecmp(title, "Grid Size") == 0)
        launch->grid = rf_launch_dimensions(arena, text);
    else if (strcasecmp(title, "Block Size") == 0)
        launch->block = rf_launch_dimensions(arena, text);
    else if (strcasecmp(title, "device__attribute_compute_capability_major") == 0)
        launch->sm_version = 10 * (int)digit + launch->sm_version % 10;
    else if (strcasecmp(title, "device__attribute_compute_capability_minor") == 0)
        launch->sm_version += (int)digit - launch->sm_version % 10;
    else
        return false;
    return true;
}

/* Ends `text` before its last " <open>...", and returns what the brackets held. */
static const char *cut_brackets(char *text, char open, char close)
{
    char *bracket = strrchr(text, open);
    char *last = text + strlen(text) - (*text != '\0');
    if (!bracket || bracket == text || *last != close)
        return "";
    bracket[bracket[-1] == ' ' ? -1 : 0] = '\0';
    *last = '\0';
    return bracket + 1;
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    struct rf_line *line = &import->line;
    char *title = line->cells[0];
    if (!r->launches) {
        *is_taken = rf_is_listed("|Function Name|Kernel Name|Demangled Name|", title);
        return *is_taken ? open_launches(import, r) : RF_OK;
    }
    const char *unit = cut_brackets(title, '[', ']');
    const struct rf_metric *metric = rf_metrics_find(&import->launches.metrics, title, unit);
    *is_taken = rf_is_metric_name(title);
    if (metric->target != RF_NOT_KEPT) {
        RF_TRY(line->has_open_quote ? rf_line_cut_short(line) : RF_OK);
        RF_TRY(rf_line_check_width(line, r->count + 1));
    }
    for (size_t i = 0; i < r->count && i + 1 < line->cell_count; i++) {
        char *text = line->cells[i + 1];
        if (describe(&import->launches.run->arena, r->launches[i], title, text) || !*is_taken)
            continue;
        cut_brackets(text, '{', '}'); /* how many instances it sums */
        import->launches.current = r->launches[i];
        RF_TRY(rf_launches_record(&import->launches, metric, text, NULL));
    }
    return RF_OK;
}

const struct rf_text_format rf_ncu_gui_format = {
    .has_weak_header = true,
    .presumed_mark = RF_MARK_COMMA,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
