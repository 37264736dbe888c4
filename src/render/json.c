/* Written as it goes: as a tree of a JSON library's values, a row takes twenty times its size. */

#include "render/cell.h"
#include "render/render.h"
#include "run/file.h"

/* An object or an array that is being written. */
struct list {
    FILE *out;
    int depth; /* of its members */
    bool has_members;
};

static void write_text(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (; *text; text++) {
        if ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
            putc_unlocked(*text, out);
        else
            fprintf(out, *text < ' ' ? "\\u%04X" : "\\%c", *text);
    }
    putc_unlocked('"', out);
}

/* With no key, of an array. Keys are our own, and need no escapes. */
static void begin_member(struct list *list, const char *key)
{
    char line[128] = ",\n        ";
    char *end = line + 2 + 2 * (size_t)list->depth;
    if (key)
        end = stpcpy(mempcpy(stpcpy(end, "\""), key, strnlen(key, 100)), "\": ");
    const char *start = line + !list->has_members;
    fwrite_unlocked(start, 1, (size_t)(end - start), list->out);
    list->has_members = true;
}

static struct list open_list(struct list *parent, const char *key, char bracket)
{
    begin_member(parent, key);
    fputc(bracket, parent->out);
    return (struct list){parent->out, parent->depth + 1, false};
}

static void close_list(const struct list *list, char bracket)
{
    if (list->has_members)
        fprintf(list->out, "\n%*s", 2 * (list->depth - 1), "");
    fputc(bracket, list->out);
}

static void add_text(struct list *list, const char *key, const char *text)
{
    begin_member(list, key);
    write_text(list->out, text);
}

static void add_number(struct list *list, const char *key, enum rf_value_type type, double number)
{
    if (!isfinite(number))
        return;
    begin_member(list, key);
    rf_write_exact(list->out, (struct rf_value){.type = type, .number = number});
}

static void add_notes(struct list *list, const struct rf_notes *notes)
{
    struct list texts = open_list(list, "notes", '[');
    for (size_t i = 0; i < notes->count; i++)
        add_text(&texts, NULL, notes->texts[i]);
    close_list(&texts, ']');
}

static void add_cell(struct list *list, const char *key, struct rf_value cell)
{
    if (cell.type == RF_A_TEXT)
        add_text(list, key, cell.text);
    add_number(list, key, cell.type, cell.number);
    if (cell.type != RF_BY_PATH)
        return;
    struct list paths = open_list(list, key, '{');
    const double *value = cell.by_path->values;
    for (int path = 0; path < RF_PATH_COUNT; path++)
        if (cell.by_path->paths & RF_PATH_BIT(path))
            add_number(&paths, rf_paths[path].name, RF_A_NUMBER, *value++);
    close_list(&paths, '}');
}

static void add_row(struct list *rows, const struct rf_cells *row)
{
    struct list cells = open_list(rows, NULL, '{');
    RF_EACH (c, row->columns, row->column_count)
        if (c->key)
            add_cell(&cells, c->key, rf_cell(row, c));
    if (row->notes.count > 0)
        add_notes(&cells, &row->notes);
    add_number(&cells, "minor", RF_A_FLAG, row->is_hidden ? 1 : RF_UNKNOWN);
    add_number(&cells, "deferred", RF_A_FLAG, row->is_deferred ? 1 : RF_UNKNOWN);
    close_list(&cells, '}');
}

static void add_facts(struct list *root, const struct rf_document *document)
{
    struct list facts = open_list(root, "facts", '[');
    for (size_t i = 0; i < document->fact_count; i++) {
        struct list fact = open_list(&facts, NULL, '{');
        add_text(&fact, "label", document->facts[i].label);
        add_text(&fact, "text", document->facts[i].text);
        close_list(&fact, '}');
    }
    close_list(&facts, ']');
}

enum rf_status rf_render_json(FILE *out, const struct rf_document *document, struct rf_error *err)
{
    struct list root = {out, 1, false};
    fputc('{', out);
    add_text(&root, "format", "rafter-report");
    add_number(&root, "version", RF_A_NUMBER, 1);
    add_facts(&root, document);
    const struct rf_cells *featured = document->featured;
    for (size_t i = 0; featured && i < featured->column_count; i++) {
        const struct rf_column *column = &featured->columns[i];
        if (column->key && !rf_document_find_table(document, column->key))
            add_cell(&root, column->key, rf_cell(featured, column));
    }
    if (document->run) {
        begin_member(&root, RF_PREDICTED_RUN_KEY);
        RF_TRY(rf_run_write(out, document->run, err));
    }
    RF_EACH (t, document->tables, document->table_count) {
        struct list rows = open_list(&root, t->layout->key, '[');
        for (size_t i = 0; i < t->row_count; i++)
            add_row(&rows, t->rows[i]);
        close_list(&rows, ']');
    }
    add_notes(&root, &document->notes);
    close_list(&root, '}');
    fputc('\n', out);
    return RF_OK;
}
