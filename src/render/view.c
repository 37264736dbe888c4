#include "render/view.h"

#include <string.h>

#include "base/json.h"
#include "render/cell.h"

static bool is_filled(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), key))
            return true;
    return false;
}

static int add_footnote(struct rf_view *view, const json_t *row, const char *note)
{
    char label[RF_CELL_BYTES_MAX];
    rf_cell_format(view->columns[0], row, label);
    if (!json_object_get(view->footnotes, note) &&
        json_object_set_new(view->footnotes, note, json_object()) != 0)
        return -1;
    return json_object_set_new(json_object_get(view->footnotes, note), label, json_true());
}

static int add_footnotes(struct rf_view *view, const char *key, const json_t *row)
{
    const json_t *notes = json_object_get(row, "notes");
    int failed = key && *rf_json_get_text(row, key)
                     ? add_footnote(view, row, rf_json_get_text(row, key))
                     : 0;
    for (size_t i = 0; i < json_array_size(notes); i++)
        failed |= add_footnote(view, row, json_string_value(json_array_get(notes, i)));
    return failed;
}

static int take_rows(const struct rf_table *table, size_t part, bool is_long, struct rf_view *view)
{
    const char *key = table->layout->section_key;
    const char *section = NULL;
    size_t sections = 0;
    int failed = 0;
    for (size_t i = 0; i < json_array_size(table->rows); i++) {
        json_t *row = json_array_get(table->rows, i);
        view->deferred_count += !is_long && rf_row_is_deferred(row);
        if (rf_row_is_hidden(row) && !(is_long && rf_row_is_deferred(row)))
            continue;
        const char *own = key ? rf_json_get_text(row, key) : "";
        sections += !section || strcmp(section, own) != 0;
        section = own;
        if (sections != part + 1)
            continue;
        view->section = key ? section : NULL;
        failed |= json_array_append(view->rows, row);
    }
    return failed;
}

enum rf_status rf_view_build(const struct rf_table *table, size_t part, bool is_long,
                             struct rf_view *out, struct rf_error *err)
{
    *out = (struct rf_view){.rows = json_array(), .footnotes = json_object()};
    int failed = !out->rows || !out->footnotes || take_rows(table, part, is_long, out);
    for (const struct rf_old_column *column = table->layout->old_view; column->key; column++)
        if (out->column_count < RF_MAX_COLUMNS && is_filled(out->rows, column->key))
            out->columns[out->column_count++] = column;
    for (size_t i = 0; i < json_array_size(out->rows) && out->column_count > 0; i++)
        failed |= add_footnotes(out, table->layout->footnote_key, json_array_get(out->rows, i));
    return failed ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}

void rf_view_free(struct rf_view *view)
{
    json_decref(view->rows);
    json_decref(view->footnotes);
}

void rf_view_footnote_label(const struct rf_view *view, const json_t *labels, char *out,
                            size_t size)
{
    const size_t most_named = 6;
    const size_t count = json_object_size(labels);
    out[0] = '\0';
    if (count > 1 && count == json_array_size(view->rows)) {
        rf_format(out, size, "all");
        return;
    }
    size_t named = 0;
    const char *label;
    json_t *unused;
    json_object_foreach ((json_t *)labels, label, unused) {
        if (named++ < most_named)
            rf_append(out, size, ", ", label);
    }
    if (count > most_named) {
        char rest[32];
        rf_format(rest, sizeof rest, "%zu more", count - most_named);
        rf_append(out, size, " and ", rest);
    }
}

/* Returns the text after the cell's closing brace. *is_known is cleared if the row lacks it. */
static const char *append_cell(const struct rf_table_layout *layout, const json_t *row,
                               const char *brace, char *out, bool *is_known)
{
    const size_t length = strcspn(brace + 1, "}");
    for (const struct rf_old_column *column = layout->old_view; column->key; column++) {
        if (strlen(column->key) != length || strncmp(column->key, brace + 1, length) != 0)
            continue;
        char text[RF_CELL_BYTES_MAX];
        rf_cell_format(column, row, text);
        rf_append(out, RF_SENTENCE_BYTES, "", text);
        *is_known &= json_object_get(row, column->key) != NULL;
    }
    return brace + length + 2;
}

size_t rf_row_sentence(const struct rf_table_layout *layout, const json_t *row,
                       char out[RF_SENTENCE_BYTES])
{
    size_t subject = 0;
    size_t clause = 0;
    bool is_known = true;
    out[0] = '\0';
    for (const char *at = layout->sentence; *at;) {
        if (*at == '{') {
            at = append_cell(layout, row, at, out, &is_known);
            subject = subject ? subject : strlen(out);
            continue;
        }
        if (*at == '[') {
            clause = strlen(out);
            is_known = true;
        } else if (*at != ']') {
            rf_append(out, RF_SENTENCE_BYTES, "", (char[]){*at, '\0'});
        } else if (!is_known) {
            out[clause] = '\0';
        }
        at++;
    }
    return subject;
}
