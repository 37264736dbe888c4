/* Numbers as profilers and spreadsheets write them, in any locale.
 *
 * One cell can be ambiguous: "65.536" is 65536 to a German export. Nsight Compute even mixes
 * notations within a row, so every cell is read on its own, and only the ambiguous ones are
 * settled by what the rest of the file shows. */
#pragma once

#include "base/base.h"

enum rf_mark { RF_MARK_NONE, RF_MARK_POINT, RF_MARK_COMMA, RF_MARK_COUNT };

struct rf_number {
    double value;       /* unknown for "n/a" and its kin */
    enum rf_mark doubt; /* if this mark is a decimal one, the value is 1000 times smaller */
};

/* What the unambiguous cells have shown. */
struct rf_notation {
    bool seen_as_decimal[RF_MARK_COUNT];
    bool seen_as_grouping[RF_MARK_COUNT];
    bool may_mix; /* a decimal point may stand beside decimal commas, as in Nsight Compute's */
};

/* False if the text is no number. The value is multiplied by 10 to the `exponent`. */
bool rf_number_parse(const char *text, int exponent, struct rf_number *out,
                     struct rf_notation *notation);

/* For a cell that can only hold a whole number, so any mark before three digits groups them.
 * Unknown for NULL and for other text. */
double rf_whole_number(const char *text);

/* Whether it is empty, "n/a" or one of their kin. */
bool rf_text_is_gap(const char *text);

/* The length of the space or apostrophe at `text` that may group digits, or 0. */
size_t rf_grouping_space_bytes(const char *text);

/* The file's decimal mark, or RF_MARK_NONE if its cells do not tell. */
enum rf_mark rf_notation_decimal_mark(const struct rf_notation *notation);

/* A number's text, and where it stands. */
struct rf_cell {
    const char *text;
    const char *title;
    long line;
};

/* Settles a file's decimal mark. Cells that read two ways are read as in English; if the rest
 * of the file then shows a decimal comma, the file is read again. */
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
