/* Rows of Nsight Compute's printout with no headings, as grep leaves them. A launch ends where a
 * metric comes again. */
#include "import/ncu/printed_row.h"

struct reader {
    long launch;                  /* from 1 */
    char file_name[RF_ROW_BYTES]; /* that grep gave for it */
    size_t row_width;
};

static const char *mode_of_header(const struct rf_line *line)
{
    const char *text = rf_without_grep_prefix(line->text);
    return rf_printed_row_parse(text, false).value_count > 0 || strstr(text, "__") ? RF_MODE_NCU
                                                                                   : NULL;
}

/* Without the number of the line, and the marks around that. */
static int file_name_bytes(const char *line, const char *text)
{
    const char *end = text > line ? text - 1 : line;
    const char *number = end;
    while (number > line && isdigit((unsigned char)number[-1]))
        number--;
    if (number == line)
        return 0;
    return (int)((number < end && number[-1] == *end ? number - 1 : end) - line);
}

static enum rf_status select_launch(struct rf_import *import, struct reader *r, const char *text,
                                    const struct rf_metric *metric)
{
    const struct rf_kernel_key key = {metric->title, .work = (uintptr_t)metric->name};
    long *last_launch = rf_kernel_map_at(&import->tallies, key, sizeof *last_launch);
    RF_NEED_MEMORY(last_launch, import->line.err);
    char file_name[sizeof r->file_name];
    RF_FORMAT(file_name, "%.*s", file_name_bytes(import->line.text, text), import->line.text);
    r->launch += *last_launch == r->launch || strcmp(file_name, r->file_name) != 0;
    RF_COPY(r->file_name, file_name);
    *last_launch = r->launch;
    const struct rf_phrase name = rf_phrase("unnamed launch %ld", r->launch - 1);
    return rf_launches_select(&import->launches, &(struct rf_launch_key){.kernel = name.text});
}

static enum rf_status read_line(struct rf_import *import, void *state, bool *is_taken)
{
    struct reader *r = state;
    const char *text = rf_without_grep_prefix(import->line.text);
    *is_taken = true;
    /* With no heading to say so, three values and nothing more make a summary. */
    struct rf_printed_row row = rf_printed_row_parse(text, true);
    const bool is_summary = row.value_count == RF_SUMMARY_VALUES && row.is_aligned && !*row.remark;
    if (!is_summary)
        row = rf_printed_row_parse(text, false);
    const struct rf_metric *metric = NULL;
    if (!rf_starts_ncu_remark(text))
        RF_TRY(rf_printed_row_metric(import, text, &row, &r->row_width, &metric));
    if (!metric)
        return RF_OK;
    if (metric->target != RF_NOT_KEPT)
        RF_TRY(select_launch(import, r, text, metric));
    return rf_printed_row_record(import, &row, metric, is_summary);
}

static enum rf_status read_header(struct rf_import *import, void *state)
{
    bool is_taken;
    return read_line(import, state, &is_taken);
}

const struct rf_text_format rf_ncu_rows_format = {
    .is_plain_text = true,
    .has_weak_header = true,
    .presumed_mark = RF_MARK_COMMA,
    .state_bytes = sizeof(struct reader),
    .mode_of_header = mode_of_header,
    .read_header = read_header,
    .read_line = read_line,
};
