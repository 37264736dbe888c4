/* A table of claims: what its titles say about its columns, and the claims in its rows. */
#pragma once

#include "claims/claim.h"

enum rf_column_use {
    RF_NAMES_CARD, /* or, with a number, counts cards */
    RF_NAMES_VARIANT,
    RF_NAMES_SUBJECT,
    RF_NAMES_PRECISION,
    RF_HAS_WORDS,
    RF_SAYS_IF_SPARSE,
    RF_SAYS_IF_FAST, /* accumulation */
    RF_HAS_SETTING,
    RF_HAS_LENGTHS, /* of prompt and output */
    RF_COUNTS_NODES,
    RF_COUNTS_SHARDS,
};

struct rf_column_role {
    const char *titles;
    enum rf_column_use use;
    enum rf_setting setting;
};

enum { RF_MAX_CLAIM_COLUMNS = 64 };

struct rf_cells {
    char *const *at;
    size_t count;
    long line;
};

struct rf_claim_column {
    char title[RF_JOINED_BYTES];
    const struct rf_column_role *role; /* NULL for figures, and for whatever is not understood */
    struct rf_context context;
};

struct rf_claim_table {
    struct rf_claim_column columns[RF_MAX_CLAIM_COLUMNS];
    size_t column_count;
    size_t row_count;
    bool keeps_empty_cells; /* as CSV does, where a short row only lacks its last ones */
    bool has_slid;          /* a row has shown that its empty cells were dropped */
};

/* Whether they are titles: no figures, and something that rafter knows. A row with no figures
 * may look like that, so more is asked of titles that would end a table. */
bool rf_cells_are_titles(const struct rf_cards *cards, struct rf_cells cells, bool is_within_table);

/* Whether they are only units, as under a table's titles. */
bool rf_cells_are_units(struct rf_cells cells);

/* Adds the cells to the titles that the table has. */
void rf_claim_table_add_titles(struct rf_claim_table *table, const struct rf_cards *cards,
                               struct rf_cells cells);

/* Adds at least one claim, so that no row goes unmentioned. */
enum rf_status rf_claim_table_read_row(struct rf_claim_table *table, struct rf_cells cells,
                                       const struct rf_context *headings,
                                       struct rf_decimal *decimal, struct rf_claims *claims,
                                       struct rf_error *err);
