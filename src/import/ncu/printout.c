/* What Nsight Compute prints: a heading for each launch, then tables of "name unit value". */
#include "import/ncu/printed_row.h"
#include "import/ncu/rules.h"

enum { FIELD_BYTES = 64, RULE_BYTES = 2048 };

struct reader {
    const char *kernel;
    char grid[FIELD_BYTES];
    char block[FIELD_BYTES];
    char device[FIELD_BYTES];
    char compute_capability[FIELD_BYTES];
    char invocations[FIELD_BYTES]; /* empty unless it is a summary */
    size_t row_width;
    bool is_selected;
    bool is_in_advice;
    size_t advice_indent;  /* of its mark */
    char rule[RULE_BYTES]; /* the start of the piece of advice that is being read, unwrapped */
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows ", LABEL " if it is a number, or NULL. */
static const char *field(const char *line, const char *label)
{
    const char *found = strcasestr(line, label);
    return found && isdigit((unsigned char)found[strlen(label)]) ? found + strlen(label) : NULL;
}

static const char *mode_of_header(const struct rf_line *line)
{
    const bool is_launch = field(line->text, ", Context ") && field(line->text, ", Stream ");
    const bool is_summary = field(line->text, ", Invocations ") && field(line->text, ", Device ");
    return is_launch || is_summary ? RF_MODE_NCU : NULL;
}

static void copy_field(const char *line, const char *label, char out[FIELD_BYTES])
{
    const char *text = field(line, label);
    size_t length = 0;
    /* A comma between digits belongs to the number. */
    while (text &&
           (isdigit((unsigned char)text[length]) || (text[length] && strchr(".,", text[length]) &&
                                                     isdigit((unsigned char)text[length + 1]))))
        length++;
    rf_format(out, FIELD_BYTES, "%.*s", (int)length, text ? text : "");
}

/* Takes "(grid)x(block)", or an old version's ", date", off the end of the name. */
static void cut_shape(struct reader *r, char *name)
{
    r->grid[0] = r->block[0] = '\0';
    char *block = strrchr(name, '(');
    char *comma = strrchr(name, ',');
    if (block && block >= name + 2 && strncasecmp(block - 2, ")x", 2) == 0) {
        RF_COPY(r->block, block);
        *block = '\0';
        char *grid = strrchr(name, '(');
        if (grid) {
            RF_COPY(r->grid, grid);
            *grid = '\0';
        }
    } else if (comma && strchr(comma, ':') && !strchr(comma, ')')) {
        *comma = '\0';
    }
}

static void trim_end(char *text)
{
    for (size_t length = strlen(text); length > 0 && strchr(" \t", text[length - 1]); length--)
        text[length - 1] = '\0';
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    struct reader *r = state;
    const char *line = skip_blanks(rf_without_grep_prefix(import->line.text));
    copy_field(line, ", Device ", r->device);
    copy_field(line, ", CC ", r->compute_capability);
    copy_field(line, ", Invocations ", r->invocations);
    r->is_selected = r->is_in_advice = false;

    const char *end = strcasestr(line, r->invocations[0] ? ", Device " : ", Context ");
    char *name = strndup(line, end ? (size_t)(end - line) : 0);
    RF_NEED_MEMORY(name, import->line.err);
    cut_shape(r, name);
    trim_end(name);
    char *above = import->previous_line; /* where an editor has wrapped the heading */
    if (above)
        trim_end(above);
    r->kernel = rf_arena_shared_text(
        &import->scratch, *name || !above ? name : skip_blanks(rf_without_grep_prefix(above)));
    free(name);
    return r->kernel ? RF_OK : RF_FAIL_AT(&import->line, " names no kernel");
}

/* How often the kernel has come with this first section. */
static long *tally_of(struct rf_import *import, const struct reader *r, const char *section)
{
    char rest[RF_ROW_BYTES];
    RF_FORMAT(rest, "%s %s %s %s %.200s", r->grid, r->block, r->device, import->process.pid,
              section);
    const struct rf_kernel_key key = {
        r->kernel, .work = (uintptr_t)rf_arena_shared_text(&import->scratch, rest)};
    return key.work ? rf_kernel_map_at(&import->tallies, key, sizeof(long)) : NULL;
}

/* People paste two runs together, one for the time and one for the counters. A kernel's nth block
 * that starts with one section and its nth that starts with another are therefore one launch. */
static enum rf_status select_launch(struct rf_import *import, struct reader *r, const char *section)
{
    long *blocks = tally_of(import, r, section);
    long *launches = tally_of(import, r, "\n");
    RF_NEED_MEMORY(blocks && launches, import->line.err);
    if (++*blocks > *launches)
        *launches = *blocks;
    else
        rf_launches_keep_open(&import->launches);
    const struct rf_launch_key key = {
        .kernel = r->kernel,
        .pid = import->process.pid,
        .command = import->process.command,
        .host = import->process.host,
        .grid = r->grid,
        .block = r->block,
        .device = r->device,
        .compute_capability = r->compute_capability,
        .launches = r->invocations[0] ? r->invocations : NULL,
        .series = *blocks,
    };
    r->is_selected = true;
    return rf_launches_select(&import->launches, &key);
}

static enum rf_status read_row(struct rf_import *import, struct reader *r, const char *line,
                               bool *is_taken)
{
    const bool is_summary = r->invocations[0] != '\0';
    const struct rf_printed_row row = rf_printed_row_parse(line, is_summary);
    const struct rf_metric *metric;
    RF_TRY(rf_printed_row_metric(import, line, &row, &r->row_width, &metric));
    /* What only looks like a row may be another table's line, or a name above its heading. */
    *is_taken = metric && (metric->target != RF_NOT_KEPT || !*row.remark);
    if (!metric)
        return RF_OK;
    if (!r->is_selected && metric->target != RF_NOT_KEPT)
        RF_TRY(select_launch(import, r, row.title));
    return rf_printed_row_record(import, &row, metric, is_summary);
}

static enum rf_status read_rule(struct rf_import *import, struct reader *r, const char *line)
{
    if (!r->is_selected || strlen(r->rule) + strlen(line) + 2 > RULE_BYTES)
        return RF_OK;
    RF_APPEND(r->rule, " ", line);
    trim_end(r->rule);
    return rf_ncu_rule_read(&import->launches, r->rule);
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    static const char section[] = "Section:";
    struct reader *r = state;
    const char *indented = rf_without_grep_prefix(import->line.text);
    const char *line = skip_blanks(indented);
    const size_t indent = (size_t)(line - indented);
    if (mode_of_header(&import->line))
        return RF_OK;
    if (strncasecmp(line, section, strlen(section)) == 0) {
        char title[RF_ROW_BYTES];
        RF_COPY(title, line);
        trim_end(title);
        *is_taken = true;
        r->is_in_advice = false;
        return r->is_selected ? RF_OK : select_launch(import, r, title);
    }
    /* Advice runs to the next section, and its sentences and tables quote metrics. What follows
     * the profiler's own messages belongs to no launch either. */
    if (rf_starts_ncu_remark(line)) {
        r->is_in_advice = true;
        r->advice_indent = indent;
        r->rule[0] = '\0';
    } else if (r->is_in_advice && indent > 0 && indent == r->advice_indent) {
        /* grep may have dropped the next section's title. Advice hangs further in. */
        const struct rf_printed_row row = rf_printed_row_parse(line, r->invocations[0] != '\0');
        r->is_in_advice = !(row.value_count > 0 && row.is_aligned && row.unit[0] && !*row.remark);
    }
    return r->is_in_advice ? read_rule(import, r, line) : read_row(import, r, indented, is_taken);
}

const struct rf_text_format rf_ncu_text_format = {
    .is_plain_text = true,
    .presumed_mark = RF_MARK_COMMA,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
