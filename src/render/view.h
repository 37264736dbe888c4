/* What the formats for people share: which columns and rows of a table show, and its footnotes. */
#ifndef RF_RENDER_VIEW_H
#define RF_RENDER_VIEW_H

#include "document/document.h"

enum { RF_MAX_COLUMNS = 24, RF_SENTENCE_BYTES = 2048 };

struct rf_view {
    const char *section; /* its heading, in a table that has sections */
    const struct rf_old_column *columns[RF_MAX_COLUMNS];
    size_t column_count; /* 0 when there is nothing to show */
    json_t *rows;
    size_t deferred_count; /* left out of them */
    json_t *footnotes;     /* each distinct note, to the first cells of the rows that have it */
};

/* Section `part` of the table, from 0; one without sections has only that. `is_long` takes the
 * deferred rows too. rf_view_free is needed after a failure too. */
enum rf_status rf_view_build(const struct rf_table *table, size_t part, bool is_long,
                             struct rf_view *out, struct rf_error *err);
void rf_view_free(struct rf_view *view);

/* Names the rows of a footnote: "10, 15 and 3 more", or "all". */
void rf_view_footnote_label(const struct rf_view *view, const json_t *labels, char *out,
                            size_t size);

/* Fills in the layout's sentence. Returns the length of its subject, the first cell. */
size_t rf_row_sentence(const struct rf_table_layout *layout, const json_t *row,
                       char out[RF_SENTENCE_BYTES]);

#endif
