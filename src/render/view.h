/* What the formats for people share: which columns and rows of a table show, and its footnotes. */
#pragma once

#include "base/hash_table.h"
#include "document/document.h"

enum { RF_MAX_COLUMNS = 24, RF_SENTENCE_BYTES = 2048, RF_MOST_ROWS_NAMED = 6 };

/* A note, and the first cells of the rows that have it. */
struct rf_footnote {
    UT_hash_handle hh; /* hh.next leads to the next */
    const char *text;
    const char *labels[RF_MOST_ROWS_NAMED];
    size_t label_count;
};

struct rf_view {
    const char *section; /* its heading, or "" */
    const struct rf_column *columns[RF_MAX_COLUMNS];
    size_t column_count; /* 0 when there is nothing to show */
    const struct rf_cells **rows;
    size_t row_count;
    size_t deferred_count; /* left out of them */
    struct rf_footnote *footnotes;
    struct rf_arena arena;
};

/* Called for each section of a table that has something to show; a plain table is one section. */
typedef void (*rf_view_writer)(void *out, const struct rf_table *table, const struct rf_view *view,
                               bool is_first);

/* `is_long` takes the deferred rows too. */
enum rf_status rf_views_write(const struct rf_table *table, bool is_long, rf_view_writer write,
                              void *out, struct rf_error *err);

/* Names the rows of a footnote: "10, 15 and 3 more", or "all". */
void rf_view_footnote_label(const struct rf_view *view, const struct rf_footnote *footnote,
                            char *out, size_t size);

/* Fills in the layout's sentence. Returns the length of its subject, the first cell. */
size_t rf_row_sentence(const struct rf_table_layout *layout, const struct rf_cells *row,
                       char out[RF_SENTENCE_BYTES]);
