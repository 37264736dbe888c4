#include "render/cell.h"
#include "render/markup.h"
#include "render/view.h"

/* A browser is slow to lay out thousands of rows, so the script shows the rest on request. */
enum { ROWS_AT_FIRST = 50, MOST_ROWS = 20000, NAME_CHARACTERS = 38 };

enum { MOST_DEFERRED_ROWS = 200 }; /* in a table that is not paged */

static void write_bar(FILE *out, const struct rf_cells *row)
{
    const double percent = rf_cell_in_role(row, RF_IS_BAR).number;
    if (!rf_is_known(percent))
        return;
    rf_write_markup(out, "<span class=\"bar ", rf_cell_in_role(row, RF_IS_PRECISION).text, "\">");
    const double start = rf_cell_in_role(row, RF_IS_BAR_START).number;
    if (start > 0)
        fprintf(out, "<i style=\"width:%.1f%%\"></i>", start);
    fprintf(out, "<span style=\"width:%.1f%%\"></span></span>", fmin(percent, 100));
}

static void write_state(FILE *out, const struct rf_cells *row)
{
    const char *state = rf_cell_in_role(row, RF_IS_STATE).text;
    if (*state)
        rf_write_markup(out, " data-state=\"", state, "\"");
}

static void write_sentences(FILE *out, const struct rf_view *view)
{
    fputs("<ul>\n", out);
    for (size_t i = 0; i < view->row_count; i++) {
        char sentence[RF_SENTENCE_BYTES];
        const size_t subject = rf_view_sentence(view, i, sentence);
        fputs("<li", out);
        write_state(out, view->rows[i]);
        fputc('>', out);
        write_bar(out, view->rows[i]);
        char first[RF_SHOWN_BYTES];
        RF_FORMAT(first, "%.*s", (int)subject, sentence);
        rf_write_markup(out, "<p><b>", first, "</b>");
        rf_write_prose(out, "", sentence + subject, "</p></li>\n");
    }
    fputs("</ul>\n", out);
    if (view->table->footer && view->is_last)
        rf_write_prose(out, "<p class=\"footnote\">", view->table->footer, "</p>\n");
}

static void write_cell(FILE *out, const struct rf_view *view, const struct rf_column *column,
                       const struct rf_cells *row)
{
    const bool is_charted = view->table->layout->place == RF_UNDER_CHART;
    /* A table that the page shows little of has few columns, and so room for more. */
    const size_t name_characters =
        view->table->layout->first_rows ? 2 * NAME_CHARACTERS : NAME_CHARACTERS;
    struct rf_shown shown = rf_view_cell(view, column, row);
    const struct rf_value value = rf_cell(row, column);
    fputs(rf_cell_is_numeric(column->kind) ? "<td class=\"n\"" : "<td", out);
    if (value.type == RF_A_NUMBER && is_charted)
        fprintf(out, " data-v=\"%.6g\"", value.number);
    if (column->roles & RF_IS_STATE)
        write_state(out, row);
    if (column->kind == RF_CELL_NAME && value.type == RF_A_TEXT) {
        if (is_charted)
            shown = rf_names_show(view->names, value.text, name_characters);
        rf_write_markup(out, " class=\"name\" title=\"", value.text, "\"");
    } else if (strlen(shown.text) > 60) {
        fputs(" class=\"prose\"", out);
    }
    if (column->place == 1 && rf_level_of(row) > 0)
        fprintf(out, " style=\"padding-left:%dem\"", rf_level_of(row));
    fputc('>', out);
    if (column->roles & RF_IS_BAR)
        write_bar(out, row);
    rf_write_markup(out, "", shown.text, "</td>");
}

static void write_head(FILE *out, const struct rf_view *view)
{
    fputs("<div class=\"scroll\"><table><thead><tr>", out);
    for (size_t c = 0; c < view->column_count; c++)
        rf_write_markup(out,
                        rf_cell_is_numeric(view->columns[c]->kind) ? "<th class=\"n\">" : "<th>",
                        rf_heading_of(view->columns[c]), "</th>");
    fputs("</tr></thead><tbody>\n", out);
}

static void write_cells(FILE *out, const struct rf_view *view, const struct rf_cells *row)
{
    for (size_t c = 0; c < view->column_count; c++)
        write_cell(out, view, view->columns[c], row);
    fputs("</tr>\n", out);
}

/* What the script shows when the row, or its point, is chosen. */
static void write_details(FILE *out, const struct rf_cells *row)
{
    rf_write_markup(out, " data-advice=\"", rf_cell_in_role(row, RF_IS_DETAIL).text, "");
    const double saving_s = rf_cell_in_role(row, RF_IS_SAVING).number;
    if (rf_is_known(saving_s))
        fprintf(out, " This could save up to %s.",
                rf_show_number(RF_CELL_SECONDS, saving_s, "").text);
    fputs("\" data-notes=\"", out);
    for (size_t i = 0; i < row->notes.count; i++)
        rf_write_markup(out, i > 0 ? "; " : "", row->notes.texts[i], "");
    fputs("\">", out);
}

static void write_charted_rows(FILE *out, const struct rf_view *view)
{
    const size_t wanted = view->table->layout->first_rows;
    const size_t first_rows = wanted ? wanted : ROWS_AT_FIRST;
    size_t written = 0;
    write_head(out, view);
    for (size_t i = 0; i < view->table->row_count && written < MOST_ROWS; i++) {
        const struct rf_cells *row = view->table->rows[i];
        if (row->is_hidden && !row->is_deferred)
            continue;
        const char *precision = rf_cell_in_role(row, RF_IS_PRECISION).text;
        fprintf(out, "<tr%s data-row=\"%zu\"", written++ < first_rows ? "" : " hidden", i);
        rf_write_markup(out, " data-precision=\"", *precision ? precision : "none", "\"");
        write_details(out, row);
        write_cells(out, view, row);
    }
    fputs("</tbody></table></div>\n", out);
    if (view->row_count > first_rows)
        fprintf(out, "<noscript><p>Without scripts, only the first %zu rows show.</p></noscript>\n",
                first_rows);
    if (view->row_count > written)
        fprintf(out, "<p>This page has the first %zu rows; CSV and JSON have them all.</p>\n",
                written);
}

/* Where the page shows only a table's top, the notes on its many other rows are folded away. */
static void write_footnotes(FILE *out, const struct rf_view *view)
{
    const bool is_folded = view->table->layout->first_rows > 0 && view->footnotes;
    size_t written = 0;
    if (is_folded)
        fputs("<details class=\"footnote\"><summary>Notes on these rows</summary>\n", out);
    for (const struct rf_footnote *note = view->footnotes; note; note = note->hh.next) {
        char label[RF_SHOWN_BYTES];
        rf_view_footnote_label(view, note, label, sizeof label);
        if (is_folded && note->label_count > 2)
            RF_FORMAT(label, "%s and %zu more", note->labels[0], note->label_count - 1);
        if (written++ == ROWS_AT_FIRST)
            break; /* each row has its own too */
        rf_write_markup(out, "<p class=\"footnote\"><b>", label, "</b>");
        rf_write_prose(out, ": ", note->text, "</p>\n");
    }
    fputs(is_folded ? "</details>\n" : "", out);
}

static void write_plain_rows(FILE *out, const struct rf_view *view)
{
    size_t deferred_count = 0;
    write_head(out, view);
    for (size_t i = 0; i < view->row_count; i++) {
        if (!view->is_whole && view->rows[i]->is_deferred && deferred_count++ >= MOST_DEFERRED_ROWS)
            continue;
        const char *part = rf_cell_in_role(view->rows[i], RF_IS_PART).text;
        rf_write_markup(out, *part ? "<tr data-part=\"" : "<tr", part, *part ? "\">" : ">");
        write_cells(out, view, view->rows[i]);
    }
    fputs("</tbody></table></div>\n", out);
    if (deferred_count > MOST_DEFERRED_ROWS)
        fprintf(out, "<p class=\"footnote\">%zu more in CSV and JSON.</p>\n",
                deferred_count - MOST_DEFERRED_ROWS);
}

void rf_write_html_view(void *out, const struct rf_view *view)
{
    const struct rf_table_layout *layout = view->table->layout;
    const bool is_charted = layout->place == RF_UNDER_CHART;
    if (view->is_first) {
        fprintf(out, "<section id=\"%s\"%s>\n", layout->key,
                is_charted ? " class=\"charted\"" : "");
        rf_write_markup(out, "<h2>", layout->title, "</h2>");
    }
    if (*view->section)
        rf_write_markup(out, "<h3>", view->section, "</h3>");
    if (layout->sentence)
        write_sentences(out, view);
    else if (layout->place == RF_AS_TREE)
        rf_write_html_tree(out, view);
    else if (is_charted)
        write_charted_rows(out, view);
    else
        write_plain_rows(out, view);
    if (!layout->sentence)
        write_footnotes(out, view);
    fputs(view->is_last ? "</section>\n" : "", out);
}
