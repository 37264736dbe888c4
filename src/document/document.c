#include "document/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "rafter/run.h"

enum { TEXT_BYTES = 2048 };

struct rf_document rf_document_new(void)
{
    return (struct rf_document){.top = json_object()};
}

void rf_document_free(struct rf_document *document)
{
    json_decref(document->top);
    for (size_t i = 0; i < document->table_count; i++)
        json_decref(document->tables[i].rows);
    rf_run_free(document->run);
    rf_arena_free(&document->notes_seen);
    rf_arena_free(&document->arena);
    *document = (struct rf_document){0};
}

/* Both take ownership of `value`, and return it, or NULL if it could not be stored. */
static json_t *append(struct rf_document *document, json_t *array, json_t *value)
{
    const bool failed = json_array_append_new(array, value) != 0;
    document->exhausted |= failed;
    return failed ? NULL : value;
}

static json_t *set(struct rf_row row, const char *key, json_t *value)
{
    const bool failed = json_object_set_new(row.cells, key, value) != 0;
    row.document->exhausted |= failed;
    return failed ? NULL : value;
}

void rf_document_fact(struct rf_document *document, const char *label, const char *format, ...)
{
    char text[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(text, format);
    struct rf_arena *arena = &document->arena;
    const struct rf_fact fact = {rf_document_text(arena, label), rf_document_text(arena, text)};
    struct rf_fact *facts =
        fact.label && fact.text
            ? rf_arena_grow(arena, document->facts, document->fact_count, sizeof fact)
            : NULL;
    if (!facts)
        return;
    facts[document->fact_count++] = fact;
    document->facts = facts;
}

static void add_note(struct rf_document *document, struct rf_notes *notes, const char *text)
{
    const char *valid = rf_document_text(&document->arena, text);
    if (valid)
        rf_notes_add(&document->arena, notes, "%s", valid);
}

void rf_document_note(struct rf_document *document, const char *format, ...)
{
    char text[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(text, format);
    if (rf_arena_first_sight(&document->notes_seen, text))
        add_note(document, &document->notes, text);
    document->exhausted |= document->notes_seen.exhausted;
}

const struct rf_table *rf_document_find_table(const struct rf_document *document, const char *key)
{
    for (size_t i = 0; i < document->table_count; i++)
        if (strcmp(document->tables[i].layout->key, key) == 0)
            return &document->tables[i];
    return NULL;
}

struct rf_table *rf_document_table(struct rf_document *document,
                                   const struct rf_table_layout *layout)
{
    const struct rf_table *known = rf_document_find_table(document, layout->key);
    if (known)
        return &document->tables[known - document->tables];
    json_t *rows = document->table_count < RF_MAX_TABLES ? json_array() : NULL;
    if (!rows) {
        document->exhausted = true;
        return NULL;
    }
    document->tables[document->table_count] = (struct rf_table){.layout = layout, .rows = rows};
    return &document->tables[document->table_count++];
}

struct rf_chart *rf_document_chart(struct rf_document *document, const struct rf_chart *chart)
{
    if (document->chart_count == RF_MAX_CHARTS) {
        rf_document_note(document, "Only the first %d sets of roofs are charted.", RF_MAX_CHARTS);
        return NULL;
    }
    if (!document->charts)
        document->charts = rf_arena_alloc(&document->arena, RF_MAX_CHARTS * sizeof *chart);
    if (!document->charts)
        return NULL;
    document->charts[document->chart_count] = *chart;
    return &document->charts[document->chart_count++];
}

void rf_document_graph(struct rf_document *document, const struct rf_graph *graph)
{
    if (document->graph_count == RF_MAX_GRAPHS) {
        rf_document_note(document, "Only the first %d graphs are drawn.", RF_MAX_GRAPHS);
        return;
    }
    struct rf_arena *arena = &document->arena;
    struct rf_graph copy = *graph;
    for (struct rf_panel *panel = copy.panels; panel < copy.panels + copy.panel_count; panel++) {
        const size_t bytes = panel->count * sizeof *panel->points;
        void *points = rf_arena_alloc(arena, bytes);
        panel->points = points && bytes > 0 ? memcpy(points, panel->points, bytes) : NULL;
    }
    struct rf_graph *graphs =
        rf_arena_grow(arena, document->graphs, document->graph_count, sizeof copy);
    document->exhausted |= arena->exhausted;
    if (!graphs)
        return;
    graphs[document->graph_count++] = copy;
    document->graphs = graphs;
}

struct rf_row rf_document_row(struct rf_document *document, const struct rf_table_layout *layout)
{
    const struct rf_table *table = rf_document_table(document, layout);
    return (struct rf_row){.document = document,
                           .cells = append(document, table ? table->rows : NULL, json_object())};
}

void rf_row_number(struct rf_row row, const char *key, double value)
{
    if (isfinite(value))
        set(row, key, rf_json_number(value));
}

void rf_row_text(struct rf_row row, const char *key, const char *text)
{
    if (text && *text)
        set(row, key, rf_json_text(text));
}

void rf_row_flag(struct rf_row row, const char *key, bool value)
{
    set(row, key, json_boolean(value));
}

void rf_row_feature(struct rf_row row)
{
    if (row.cells && json_object_size(row.document->top) == 0) /* OLD */
        json_object_update(row.document->top, row.cells);
    if (!row.document->featured)
        row.document->featured = row.stored;
}

void rf_row_repeat(struct rf_row row, const struct rf_table_layout *layout)
{
    const struct rf_table *table = rf_document_table(row.document, layout);
    append(row.document, table ? table->rows : NULL, json_incref(row.cells));
}

void rf_row_note(struct rf_row row, const char *format, ...)
{
    char text[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(text, format);
    if (row.stored)
        add_note(row.document, &row.stored->notes, text);
    if (!row.cells) /* OLD */
        return;
    json_t *notes = json_object_get(row.cells, "notes");
    append(row.document, notes ? notes : set(row, "notes", json_array()), rf_json_text(text));
}

void rf_row_notes(struct rf_row row, const struct rf_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        rf_row_note(row, "%s", notes->texts[i]);
}

struct rf_row rf_row_child(struct rf_row row, const char *key)
{
    return (struct rf_row){.document = row.document, .cells = set(row, key, json_object())};
}

void rf_row_hide(struct rf_row row)
{
    if (row.cells) /* OLD */
        set(row, "minor", json_true());
    if (row.stored)
        row.stored->is_hidden = true;
}

void rf_row_defer(struct rf_row row)
{
    if (row.cells) /* OLD */
        set(row, "deferred", json_true());
    rf_row_hide(row);
    if (row.stored)
        row.stored->is_deferred = true;
}

struct rf_row rf_document_add(struct rf_document *document, const struct rf_table_layout *layout,
                              const void *values)
{
    struct rf_arena *arena = &document->arena;
    struct rf_table *table = rf_document_table(document, layout);
    struct rf_cells *row =
        table ? rf_cells_new(arena, layout->columns, layout->column_count, values) : NULL;
    struct rf_cells **rows =
        row ? rf_arena_regrow(arena, table->cells, table->row_count, sizeof(struct rf_cells *))
            : NULL;
    if (!rows)
        return (struct rf_row){.document = document};
    rows[table->row_count] = row;
    table->cells = rows;
    return (struct rf_row){.document = document, .stored = row, .position = table->row_count++};
}

void rf_row_label(struct rf_row row, const char *label)
{
    if (row.stored && label)
        rf_cells_label(row.stored, rf_document_text(&row.document->arena, label));
}
