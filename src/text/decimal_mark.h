/* Settles a file's decimal mark. Cells that read two ways are read as in English; if the rest
 * of the file then shows a decimal comma, the file is read again. */
#pragma once

#include "text/numbers.h"

/* A number's text, and where it stands. */
struct rf_cell {
    const char *text;
    const char *title;
    long line;
};

struct rf_decimal {
    enum rf_mark given; /* by the user or by an earlier reading; or none */
    struct rf_notation notation;
    enum rf_mark presumed; /* a mark that this form uses as in English, unless it shows otherwise */
    bool presumes_both;
    size_t observed_cells;
    char first_doubt[RF_MARK_COUNT][160];
};

/* False if the cell is no number. The value is multiplied by 10 to the `exponent`. */
bool rf_decimal_read(struct rf_decimal *decimal, struct rf_cell cell, int exponent, double *out);

/* A cell whose value is not wanted still shows how the file writes numbers. */
void rf_decimal_observe(struct rf_decimal *decimal, const char *text);

/* After a reading, whether it must be done again with a comma given. Fails, naming a cell, if the
 * mark matters and nothing tells. */
enum rf_status rf_decimal_settle(const struct rf_decimal *decimal, bool *needs_comma,
                                 struct rf_error *err);
