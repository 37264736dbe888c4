/* What the formats for people share: which columns and rows of a table show, and its footnotes. */
#pragma once

#include "base/hash_table.h"
#include "document/document.h"
#include "render/distinct_names.h"

enum { RF_MAX_COLUMNS = 28, RF_SENTENCE_BYTES = 2048, RF_MOST_ROWS_NAMED = 6 };

/* A note, and the first cells of the rows that have it. */
struct rf_footnote {
    UT_hash_handle hh; /* hh.next leads to the next */
    const char *text;
    const char *labels[RF_MOST_ROWS_NAMED];
    size_t label_count;
};

struct rf_view {
    const struct rf_table *table;
    bool is_first, is_last; /* of its sections */
    bool is_whole;          /* it was asked for alone, so no row or text is left out */
    const char *section;    /* its heading, or "" */
    const struct rf_column *columns[RF_MAX_COLUMNS];
    size_t column_count; /* 0 when there is nothing to show */
    const struct rf_cells **rows;
    size_t row_count;
    size_t deferred_count; /* left out of them */
    struct rf_footnote *footnotes;
    struct rf_names *names; /* the writer's */
    struct rf_arena arena;
};

#define RF_PLACE_BIT(place) (1U << (place))

/* Writes a section of a table that has something to show; a plain table is one section. */
struct rf_view_writer {
    void (*write)(void *out, const struct rf_view *view);
    void *out;
    bool is_long;           /* it takes the deferred rows too */
    struct rf_names *names; /* from rf_names_of */
    size_t brief_rows;      /* if over 0, it takes only so many rows, and no fine print */
};

/* Those that such a writer may show. */
struct rf_names rf_names_of(const struct rf_document *document, bool is_long);

/* As rf_show_cell, but a name is told apart from the document's others. */
struct rf_shown rf_view_cell(const struct rf_view *view, const struct rf_column *column,
                             const struct rf_cells *row);

/* The page's `write`, whose `out` is a FILE. A table's views make one <section>. */
void rf_write_html_view(void *out, const struct rf_view *view);

/* Of the document's tables in these places, in their order. */
enum rf_status rf_views_write(const struct rf_view_writer *writer,
                              const struct rf_document *document, unsigned places,
                              struct rf_error *err);

/* A table of RF_AS_TREE in the page, as elements that unfold without its script. */
void rf_write_html_tree(FILE *out, const struct rf_view *view);

/* A column that people see only in a table with no others goes by its key. */
static inline const char *rf_heading_of(const struct rf_column *column)
{
    return column->heading ? column->heading : column->key;
}

/* Names the rows of a footnote: "10, 15 and 3 more", or "all". */
void rf_view_footnote_label(const struct rf_view *view, const struct rf_footnote *footnote,
                            char *out, size_t size);

/* Fills in the layout's sentence. Returns the length of its subject: the first cell, or if that
 * is left out the words before a colon, or 0. */
size_t rf_view_sentence(const struct rf_view *view, size_t row, char out[RF_SENTENCE_BYTES]);
