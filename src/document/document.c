#include "document/document.h"

#include <string.h>

#include "rafter/run.h"

enum { TEXT_BYTES = 2048 };

void rf_document_free(struct rf_document *document)
{
    rf_run_free(document->run);
    rf_arena_free(&document->notes_seen);
    rf_arena_free(&document->arena);
    *document = (struct rf_document){0};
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
    document->arena.exhausted |= document->notes_seen.exhausted;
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
    if (document->table_count == RF_MAX_TABLES) {
        document->arena.exhausted = true;
        return NULL;
    }
    document->tables[document->table_count] = (struct rf_table){.layout = layout};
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
    RF_EACH (panel, copy.panels, copy.panel_count) {
        const size_t bytes = panel->count * sizeof *panel->points;
        void *points = rf_arena_alloc(arena, bytes);
        panel->points = points && bytes > 0 ? memcpy(points, panel->points, bytes) : NULL;
    }
    struct rf_graph *graphs =
        rf_arena_grow(arena, document->graphs, document->graph_count, sizeof copy);
    if (!graphs)
        return;
    graphs[document->graph_count++] = copy;
    document->graphs = graphs;
}

void rf_row_feature(struct rf_row row)
{
    if (!row.document->featured)
        row.document->featured = row.stored;
}

void rf_row_note(struct rf_row row, const char *format, ...)
{
    char text[TEXT_BYTES];
    RF_FORMAT_ARGUMENTS(text, format);
    if (row.stored)
        add_note(row.document, &row.stored->notes, text);
}

void rf_row_notes(struct rf_row row, const struct rf_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        rf_row_note(row, "%s", notes->texts[i]);
}

void rf_row_hide(struct rf_row row)
{
    if (row.stored)
        row.stored->is_hidden = true;
}

void rf_row_defer(struct rf_row row)
{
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
        row ? rf_arena_regrow(arena, table->rows, table->row_count, sizeof(struct rf_cells *))
            : NULL;
    if (!rows)
        return (struct rf_row){.document = document};
    rows[table->row_count] = row;
    table->rows = rows;
    return (struct rf_row){.document = document, .stored = row, .position = table->row_count++};
}

void rf_row_label(struct rf_row row, const char *label)
{
    if (row.stored && label)
        rf_cells_label(row.stored, rf_document_text(&row.document->arena, label));
}
