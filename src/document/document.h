/* A document: facts, typed tables, charts, graphs and notes. Analysis fills one in base units;
 * prefixes, rounding and escaping are left to the renderer. */
#ifndef RF_DOCUMENT_DOCUMENT_H
#define RF_DOCUMENT_DOCUMENT_H

#include <jansson.h>

#include "base/arena.h"
#include "document/chart.h"
#include "document/graph.h"

struct rf_column {
    const char *key; /* NULL ends a list */
    const char *heading;
    enum rf_cell_kind kind;
};

/* A number in each row, as a gauge for a monitoring system. */
struct rf_gauge {
    const char *key; /* NULL ends a list */
    const char *name;
    const char *help;
    const char *labels; /* the keys that tell its rows apart, comma-separated */
};

enum rf_table_place { RF_IN_BODY, RF_IN_SUMMARY, RF_BEFORE_CHART, RF_IN_APPENDIX };

struct rf_table_layout {
    const char *key;
    const char *title;
    const char *csv_header;       /* the keys that CSV writes, comma-separated */
    const struct rf_column *view; /* what people see; columns that no row fills are dropped */
    enum rf_table_place place;
    bool is_charted; /* the page's main table: its rows are the points of any charts */

    /* Each of these may be NULL. */
    const char *sentence; /* shown for each row: "{key}" is a cell, and "[...]" needs its cells */
    const char *footnote_key; /* a cell of text that is shown as the row's first note */
    const char *bar_key;      /* a percentage that is also drawn */
    const char *section_key;  /* neighbouring rows with the same text there form a section */
    const char *state_key;    /* "pass", "inconclusive" or "fail", which colours the row */
    const struct rf_gauge *gauges;
};

struct rf_table {
    const struct rf_table_layout *layout;
    json_t *rows; /* objects; an unknown cell is left out */
};

enum { RF_MAX_TABLES = 32, RF_MAX_CHARTS = 16, RF_MAX_GRAPHS = 192 };

/* Running out of memory is remembered, and reported when the document is rendered. */
struct rf_document {
    const char *title;
    json_t *facts; /* {"label", "text"} objects */
    json_t *notes;
    json_t *top; /* further keys at the top of its JSON */
    struct rf_table tables[RF_MAX_TABLES];
    size_t table_count;
    struct rf_chart *charts;
    size_t chart_count;
    struct rf_graph *graphs;
    size_t graph_count;
    struct rf_arena arena; /* owns the graphs */
    const char *csv_table; /* the key of the one table that CSV holds */
    bool exhausted;
};

struct rf_row {
    struct rf_document *document;
    json_t *cells;
};

struct rf_document rf_document_new(void);
void rf_document_free(struct rf_document *document);

void rf_document_fact(struct rf_document *document, const char *label, const char *format, ...)
    RF_PRINTF(3, 4);

/* A note that the document already has is not repeated. */
void rf_document_note(struct rf_document *document, const char *format, ...) RF_PRINTF(2, 3);

/* The table with this layout's key, added after the others if it is new. */
struct rf_table *rf_document_table(struct rf_document *document,
                                   const struct rf_table_layout *layout);

/* Both are NULL if there is none. */
const struct rf_table *rf_document_find_table(const struct rf_document *document, const char *key);
const struct rf_table *rf_document_charted_table(const struct rf_document *document);

/* Adds a copy, with no points yet. NULL, with a note, when the document has too many. */
struct rf_chart *rf_document_chart(struct rf_document *document, const struct rf_chart *chart);

/* Adds a copy, and copies of its panels' points. With too many, it adds a note instead. */
void rf_document_graph(struct rf_document *document, const struct rf_graph *graph);

/* Drops the folders of paths from its texts. Its runs must have been redacted before. */
void rf_document_redact(const struct rf_document *document);

struct rf_row rf_document_row(struct rf_document *document, const struct rf_table_layout *layout);

/* Unknown numbers and NULL or empty text set nothing. */
void rf_row_number(struct rf_row row, const char *key, double value);
void rf_row_text(struct rf_row row, const char *key, const char *text);
void rf_row_flag(struct rf_row row, const char *key, bool value);
void rf_row_note(struct rf_row row, const char *format, ...) RF_PRINTF(2, 3);

/* Repeats its cells at the top of the JSON, unless an earlier row is there. */
void rf_row_feature(struct rf_row row);

/* Shows the same cells in another table too. */
void rf_row_repeat(struct rf_row row, const struct rf_table_layout *layout);

/* A nested object, which only JSON shows. */
struct rf_row rf_row_child(struct rf_row row, const char *key);

/* Keeps a row out of the views for people. */
void rf_row_hide(struct rf_row row);
bool rf_row_is_hidden(const json_t *cells);

/* Hides it from all but those that can page through thousands of rows. */
void rf_row_defer(struct rf_row row);
bool rf_row_is_deferred(const json_t *cells);

#endif
