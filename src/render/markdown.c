#include <stdlib.h>
#include <string.h>

#include "render/cell.h"
#include "render/render.h"
#include "render/text_chart.h"
#include "render/user_text.h"
#include "render/view.h"

/* Some viewers make links of addresses, and on GitHub an "@" calls a person. */
static bool is_special(const char *at)
{
    return strchr("\\`*_[]<>|&~$@", *at) || strncmp(at, "://", 3) == 0;
}

static void write_span(FILE *out, const char *text, size_t bytes)
{
    for (size_t i = 0; i < bytes;) {
        const size_t control = rf_control_bytes(text + i);
        if (is_special(text + i))
            fputc('\\', out);
        fputc(control ? ' ' : text[i], out);
        i += control ? control : 1;
    }
}

static void write_escaped(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    write_span(out, text, strlen(text));
    fputs(after, out);
}

/* What is between backticks stays code, so that a command can be pasted. */
static void write_prose(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`')) &&
                                   close > open + 1 && close[1] != '`';
         text = close + 1) {
        write_span(out, text, (size_t)(open - text));
        rf_write_plain(out, open, (size_t)(close - open) + 1);
    }
    write_escaped(out, "", text, "\n");
}

static void write_sentences(FILE *out, const struct rf_table_layout *layout,
                            const struct rf_view *view)
{
    for (size_t r = 0; r < view->row_count; r++) {
        char sentence[RF_SENTENCE_BYTES];
        const size_t subject = rf_row_sentence(layout, view->rows[r], sentence);
        fputs("- **", out);
        write_span(out, sentence, subject);
        write_prose(out, "**", sentence + subject);
    }
}

static void write_grid(FILE *out, const struct rf_view *view)
{
    fputc('|', out);
    for (size_t c = 0; c < view->column_count; c++)
        write_escaped(out, " ", view->columns[c]->heading, " |");
    fputs("\n|", out);
    for (size_t c = 0; c < view->column_count; c++)
        fputs(rf_cell_is_numeric(view->columns[c]->kind) ? "--:|" : "---|", out);
    char text[RF_CELL_BYTES_MAX];
    for (size_t r = 0; r < view->row_count; r++) {
        fputs("\n|", out);
        for (size_t c = 0; c < view->column_count; c++) {
            rf_cell_format(view->columns[c], view->rows[r], text);
            write_escaped(out, " ", text, " |");
        }
    }
    if (view->deferred_count > 0)
        fprintf(out, "\n\n%zu more in HTML, CSV and JSON.", view->deferred_count);
    fputs(view->footnotes ? "\n\n" : "\n", out);

    for (const struct rf_footnote *note = view->footnotes; note; note = note->hh.next) {
        rf_view_footnote_label(view, note, text, sizeof text);
        write_escaped(out, "- **", text, "**: ");
        write_prose(out, "", note->text);
    }
}

static void write_view(void *out, const struct rf_table *table, const struct rf_view *view,
                       bool is_first)
{
    if (is_first)
        write_escaped(out, "\n## ", table->layout->title, "\n");
    if (*view->section)
        write_escaped(out, "\n### ", view->section, "\n");
    fputc('\n', out);
    if (table->layout->sentence)
        write_sentences(out, table->layout, view);
    else
        write_grid(out, view);
}

static enum rf_status write_tables(FILE *out, const struct rf_document *document,
                                   enum rf_table_place place, struct rf_error *err)
{
    for (size_t i = 0; i < document->table_count; i++)
        if (document->tables[i].layout->place == place)
            RF_TRY(rf_views_write(&document->tables[i], false, write_view, out, err));
    return RF_OK;
}

/* Indented, since a kernel's name could close a fence. Code needs a heading after a list. */
static enum rf_status write_charts(FILE *out, const struct rf_document *document,
                                   struct rf_error *err)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *memory = open_memstream(&text, &bytes);
    enum rf_status status =
        memory ? rf_write_text_charts(memory, document, "    ", 92, err) : RF_FAIL_NO_MEMORY(err);
    if (memory && fclose(memory) != 0)
        status = RF_FAIL_NO_MEMORY(err);
    if (status == RF_OK && bytes > 0)
        fprintf(out, "\n## Roofline\n%s", text);
    free(text);
    return status;
}

enum rf_status rf_render_markdown(FILE *out, const struct rf_document *document,
                                  struct rf_error *err)
{
    for (size_t i = 0; i < document->fact_count; i++) {
        const struct rf_fact *fact = &document->facts[i];
        write_escaped(out, "- **", fact->label, "**: ");
        write_prose(out, "", fact->text);
    }
    RF_TRY(write_tables(out, document, RF_IN_SUMMARY, err));
    RF_TRY(write_tables(out, document, RF_BEFORE_CHART, err));
    RF_TRY(write_charts(out, document, err));
    RF_TRY(write_tables(out, document, RF_IN_BODY, err));
    RF_TRY(write_tables(out, document, RF_IN_APPENDIX, err));
    for (size_t i = 0; i < document->notes.count; i++)
        write_prose(out, i == 0 ? "\n## Notes\n\n- " : "- ", document->notes.texts[i]);
    return RF_OK;
}
