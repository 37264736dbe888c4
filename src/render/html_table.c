#include "render/html_table.h"

#include <string.h>

#include "base/json.h"
#include "render/cell.h"
#include "render/name.h"
#include "render/text.h"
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
        rf_format(piece, sizeof piece, "%.*s", (int)length, text);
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

static void write_bar(FILE *out, const struct rf_table_layout *layout, const json_t *row)
{
    const double percent = layout->bar_key ? rf_json_get_number(row, layout->bar_key) : RF_UNKNOWN;
    if (!rf_is_known(percent))
        return;
    fputs("<span class=\"bar ", out);
    rf_write_markup(out, rf_json_get_text(row, "precision"));
    fprintf(out, "\"><span style=\"width:%.1f%%\"></span></span>", fmin(percent, 100));
}

static void write_state(FILE *out, const struct rf_table_layout *layout, const json_t *row)
{
    if (!layout->state_key)
        return;
    fputs(" data-state=\"", out);
    rf_write_markup(out, rf_json_get_text(row, layout->state_key));
    fputc('"', out);
}

static void write_sentences(FILE *out, const struct rf_table_layout *layout, const json_t *rows)
{
    fputs("<ul>\n", out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char sentence[RF_SENTENCE_BYTES];
        const size_t subject = rf_row_sentence(layout, json_array_get(rows, i), sentence);
        fputs("<li", out);
        write_state(out, layout, json_array_get(rows, i));
        fputc('>', out);
        write_bar(out, layout, json_array_get(rows, i));
        char first[RF_CELL_BYTES_MAX];
        rf_format(first, sizeof first, "%.*s", (int)subject, sentence);
        fputs("<p>", out);
        write_element(out, "b", first);
        rf_write_html_prose(out, sentence + subject);
        fputs("</p></li>\n", out);
    }
    fputs("</ul>\n", out);
}

static void write_cell(FILE *out, const struct rf_table_layout *layout,
                       const struct rf_old_column *column, const json_t *row)
{
    char text[RF_CELL_BYTES_MAX];
    rf_cell_format(column, row, text);
    const json_t *value = json_object_get(row, column->key);
    fputs(rf_cell_is_numeric(column->kind) ? "<td class=\"n\"" : "<td", out);
    if (json_is_number(value) && layout->is_charted)
        fprintf(out, " data-v=\"%.6g\"", json_number_value(value));
    if (layout->state_key && strcmp(column->key, layout->state_key) == 0)
        write_state(out, layout, row);
    if (column->kind == RF_CELL_NAME && json_is_string(value)) {
        if (layout->is_charted)
            rf_name_shorten(json_string_value(value), NAME_CHARACTERS, text, sizeof text);
        fputs(" class=\"name\" title=\"", out);
        rf_write_markup(out, json_string_value(value));
        fputc('"', out);
    } else if (strlen(text) > 60) {
        fputs(" class=\"prose\"", out);
    }
    fputc('>', out);
    if (layout->bar_key && strcmp(column->key, layout->bar_key) == 0)
        write_bar(out, layout, row);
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
                        const json_t *row)
{
    for (size_t c = 0; c < view->column_count; c++)
        write_cell(out, layout, view->columns[c], row);
    fputs("</tr>\n", out);
}

/* What the script shows when the row, or its point, is chosen. */
static void write_details(FILE *out, const json_t *row)
{
    static const struct rf_old_column saving = {"saving_s", "", RF_CELL_SECONDS};
    char text[RF_CELL_BYTES_MAX];
    fputs(" data-advice=\"", out);
    rf_write_markup(out,
                    rf_json_get_text(row, json_object_get(row, "advice") ? "advice" : "detail"));
    rf_cell_format(&saving, row, text);
    if (json_object_get(row, saving.key))
        fprintf(out, " This could save up to %s.", text);
    fputs("\" data-notes=\"", out);
    const json_t *notes = json_object_get(row, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs(i > 0 ? "; " : "", out);
        rf_write_markup(out, json_string_value(json_array_get(notes, i)));
    }
    fputc('"', out);
}

static void write_charted_rows(FILE *out, const struct rf_table *table, const struct rf_view *view)
{
    size_t written = 0;
    write_head(out, view);
    for (size_t i = 0; i < json_array_size(table->rows) && written < MOST_ROWS; i++) {
        const json_t *row = json_array_get(table->rows, i);
        if (rf_row_is_hidden(row) && !rf_row_is_deferred(row))
            continue;
        const char *precision = rf_json_get_text(row, "precision");
        fprintf(out, "<tr%s data-row=\"%zu\" data-precision=\"",
                written++ < ROWS_AT_FIRST ? "" : " hidden", i);
        rf_write_markup(out, *precision ? precision : "none");
        fputc('"', out);
        write_details(out, row);
        fputc('>', out);
        write_cells(out, table->layout, view, row);
    }
    fputs("</tbody></table></div>\n", out);
    if (json_array_size(view->rows) > ROWS_AT_FIRST)
        fprintf(out, "<noscript><p>Without scripts, only the first %d rows show.</p></noscript>\n",
                ROWS_AT_FIRST);
    if (json_array_size(view->rows) > written)
        fprintf(out, "<p>This page has the first %zu rows; CSV and JSON have them all.</p>\n",
                written);
}

static void write_footnotes(FILE *out, const struct rf_view *view)
{
    const char *note;
    json_t *labels;
    size_t written = 0;
    json_object_foreach (view->footnotes, note, labels) {
        char label[RF_CELL_BYTES_MAX];
        rf_view_footnote_label(view, labels, label, sizeof label);
        if (written++ == ROWS_AT_FIRST)
            break; /* each row has its own too */
        fputs("<p class=\"footnote\">", out);
        write_element(out, "b", label);
        fputs(": ", out);
        rf_write_html_prose(out, note);
        fputs("</p>\n", out);
    }
}

static void write_view(FILE *out, const struct rf_table *table, const struct rf_view *view)
{
    if (table->layout->sentence) {
        write_sentences(out, table->layout, view->rows);
        return;
    }
    if (table->layout->is_charted) {
        write_charted_rows(out, table, view);
    } else {
        write_head(out, view);
        for (size_t i = 0; i < json_array_size(view->rows); i++) {
            fputs("<tr>", out);
            write_cells(out, table->layout, view, json_array_get(view->rows, i));
        }
        fputs("</tbody></table></div>\n", out);
    }
    write_footnotes(out, view);
}

enum rf_status rf_write_html_table(FILE *out, const struct rf_table *table, struct rf_error *err)
{
    struct rf_view view;
    size_t part = 0;
    for (bool has_rows = true; has_rows; part += has_rows) {
        const enum rf_status status = rf_view_build(table, part, true, &view, err);
        has_rows = status == RF_OK && view.column_count > 0;
        if (has_rows && part == 0) {
            fprintf(out, "<section id=\"%s\"%s>\n", table->layout->key,
                    table->layout->is_charted ? " class=\"charted\"" : "");
            write_element(out, "h2", table->layout->title);
        }
        if (has_rows && view.section)
            write_element(out, "h3", view.section);
        if (has_rows)
            write_view(out, table, &view);
        rf_view_free(&view);
        RF_TRY(status);
    }
    fputs(part > 0 ? "</section>\n" : "", out);
    return RF_OK;
}
