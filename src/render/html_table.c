#include "render/html_table.h"

#include <string.h>

#include "render/cell.h"
#include "render/short_name.h"
#include "render/user_text.h"
#include "render/view.h"

/* A browser is slow to lay out thousands of rows, so the script shows the rest on request. */
enum { ROWS_AT_FIRST = 50, MOST_ROWS = 20000, NAME_CHARACTERS = 38 };

void rf_write_html_prose(FILE *out, const char *text)
{
    for (bool is_code = false; *text; is_code = !is_code) {
        char piece[4096];
        const char *tick = strchr(text, '`');
        const size_t length =
            tick && (is_code || strchr(tick + 1, '`')) ? (size_t)(tick - text) : strlen(text);
        RF_FORMAT(piece, "%.*s", (int)length, text);
        fputs(is_code ? "<code>" : "", out);
        rf_write_markup(out, piece);
        fputs(is_code ? "</code>" : "", out);
        text += length + (text[length] != '\0');
    }
}

static void write_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    rf_write_markup(out, text);
    fprintf(out, "</%s>", tag);
}

static void write_bar(FILE *out, const struct rf_cells *row)
{
    const double percent = rf_cell_in_role(row, RF_IS_BAR).number;
    if (!rf_is_known(percent))
        return;
    fputs("<span class=\"bar ", out);
    rf_write_markup(out, rf_cell_in_role(row, RF_IS_PRECISION).text);
    fprintf(out, "\"><span style=\"width:%.1f%%\"></span></span>", fmin(percent, 100));
}

static void write_state(FILE *out, const struct rf_cells *row)
{
    const char *state = rf_cell_in_role(row, RF_IS_STATE).text;
    if (!*state)
        return;
    fputs(" data-state=\"", out);
    rf_write_markup(out, state);
    fputc('"', out);
}

static void write_sentences(FILE *out, const struct rf_table_layout *layout,
                            const struct rf_view *view)
{
    fputs("<ul>\n", out);
    for (size_t i = 0; i < view->row_count; i++) {
        char sentence[RF_SENTENCE_BYTES];
        const size_t subject = rf_row_sentence(layout, view->rows[i], sentence);
        fputs("<li", out);
        write_state(out, view->rows[i]);
        fputc('>', out);
        write_bar(out, view->rows[i]);
        char first[RF_CELL_BYTES_MAX];
        RF_FORMAT(first, "%.*s", (int)subject, sentence);
        fputs("<p>", out);
        write_element(out, "b", first);
        rf_write_html_prose(out, sentence + subject);
        fputs("</p></li>\n", out);
    }
    fputs("</ul>\n", out);
}

static void write_cell(FILE *out, const struct rf_table_layout *layout,
                       const struct rf_column *column, const struct rf_cells *row)
{
    char text[RF_CELL_BYTES_MAX];
    rf_cell_format(column, row, text);
    const struct rf_value value = rf_cell(row, column);
    fputs(rf_cell_is_numeric(column->kind) ? "<td class=\"n\"" : "<td", out);
    if (value.type == RF_A_NUMBER && layout->is_charted)
        fprintf(out, " data-v=\"%.6g\"", value.number);
    if (column->roles & RF_IS_STATE)
        write_state(out, row);
    if (column->kind == RF_CELL_NAME && value.type == RF_A_TEXT) {
        if (layout->is_charted)
            rf_name_shorten(value.text, NAME_CHARACTERS, text, sizeof text);
        fputs(" class=\"name\" title=\"", out);
        rf_write_markup(out, value.text);
        fputc('"', out);
    } else if (strlen(text) > 60) {
        fputs(" class=\"prose\"", out);
    }
    fputc('>', out);
    if (column->roles & RF_IS_BAR)
        write_bar(out, row);
    rf_write_markup(out, text);
    fputs("</td>", out);
}

static void write_head(FILE *out, const struct rf_view *view)
{
    fputs("<div class=\"scroll\"><table><thead><tr>", out);
    for (size_t c = 0; c < view->column_count; c++) {
        fputs(rf_cell_is_numeric(view->columns[c]->kind) ? "<th class=\"n\">" : "<th>", out);
        rf_write_markup(out, view->columns[c]->heading);
        fputs("</th>", out);
    }
    fputs("</tr></thead><tbody>\n", out);
}

static void write_cells(FILE *out, const struct rf_table_layout *layout, const struct rf_view *view,
                        const struct rf_cells *row)
{
    for (size_t c = 0; c < view->column_count; c++)
        write_cell(out, layout, view->columns[c], row);
    fputs("</tr>\n", out);
}

/* What the script shows when the row, or its point, is chosen. */
static void write_details(FILE *out, const struct rf_cells *row)
{
    fputs(" data-advice=\"", out);
    rf_write_markup(out, rf_cell_in_role(row, RF_IS_DETAIL).text);
    const double saving_s = rf_cell_in_role(row, RF_IS_SAVING).number;
    if (rf_is_known(saving_s)) {
        char text[RF_CELL_BYTES_MAX];
        rf_number_format(RF_CELL_SECONDS, saving_s, "", text);
        fprintf(out, " This could save up to %s.", text);
    }
    fputs("\" data-notes=\"", out);
    for (size_t i = 0; i < row->notes.count; i++) {
        fputs(i > 0 ? "; " : "", out);
        rf_write_markup(out, row->notes.texts[i]);
    }
    fputc('"', out);
}

static void write_charted_rows(FILE *out, const struct rf_table *table, const struct rf_view *view)
{
    size_t written = 0;
    write_head(out, view);
    for (size_t i = 0; i < table->row_count && written < MOST_ROWS; i++) {
        const struct rf_cells *row = table->rows[i];
        if (row->is_hidden && !row->is_deferred)
            continue;
        const char *precision = rf_cell_in_role(row, RF_IS_PRECISION).text;
        fprintf(out, "<tr%s data-row=\"%zu\" data-precision=\"",
                written++ < ROWS_AT_FIRST ? "" : " hidden", i);
        rf_write_markup(out, *precision ? precision : "none");
        fputc('"', out);
        write_details(out, row);
        fputc('>', out);
        write_cells(out, table->layout, view, row);
    }
    fputs("</tbody></table></div>\n", out);
    if (view->row_count > ROWS_AT_FIRST)
        fprintf(out, "<noscript><p>Without scripts, only the first %d rows show.</p></noscript>\n",
                ROWS_AT_FIRST);
    if (view->row_count > written)
        fprintf(out, "<p>This page has the first %zu rows; CSV and JSON have them all.</p>\n",
                written);
}

static void write_footnotes(FILE *out, const struct rf_view *view)
{
    size_t written = 0;
    for (const struct rf_footnote *note = view->footnotes; note; note = note->hh.next) {
        char label[RF_CELL_BYTES_MAX];
        rf_view_footnote_label(view, note, label, sizeof label);
        if (written++ == ROWS_AT_FIRST)
            break; /* each row has its own too */
        fputs("<p class=\"footnote\">", out);
        write_element(out, "b", label);
        fputs(": ", out);
        rf_write_html_prose(out, note->text);
        fputs("</p>\n", out);
    }
}

struct page {
    FILE *out;
    bool has_section;
};

static void write_view(void *to, const struct rf_table *table, const struct rf_view *view,
                       bool is_first)
{
    struct page *page = to;
    FILE *out = page->out;
    if (is_first) {
        page->has_section = true;
        fprintf(out, "<section id=\"%s\"%s>\n", table->layout->key,
                table->layout->is_charted ? " class=\"charted\"" : "");
        write_element(out, "h2", table->layout->title);
    }
    if (*view->section)
        write_element(out, "h3", view->section);
    if (table->layout->sentence) {
        write_sentences(out, table->layout, view);
        return;
    }
    if (table->layout->is_charted) {
        write_charted_rows(out, table, view);
    } else {
        write_head(out, view);
        for (size_t i = 0; i < view->row_count; i++) {
            fputs("<tr>", out);
            write_cells(out, table->layout, view, view->rows[i]);
        }
        fputs("</tbody></table></div>\n", out);
    }
    write_footnotes(out, view);
}

enum rf_status rf_write_html_table(FILE *out, const struct rf_table *table, struct rf_error *err)
{
    struct page page = {out, false};
    RF_TRY(rf_views_write(table, true, write_view, &page, err));
    fputs(page.has_section ? "</section>\n" : "", out);
    return RF_OK;
}
