/* A cell as people read it: scaled, with its unit. */
#pragma once

#include <stdio.h>

#include "document/document.h"

enum { RF_CELL_BYTES_MAX = 512 };

/* "-" for an unknown number. Control characters in text are left to the caller. */
void rf_cell_format(const struct rf_column *column, const struct rf_cells *row,
                    char out[RF_CELL_BYTES_MAX]);

/* `precision` tells FLOP/s from OP/s. */
void rf_number_format(enum rf_cell_kind kind, double value, const char *precision,
                      char out[RF_CELL_BYTES_MAX]);

/* A number or a flag for programs, spelt as in a run file: 12, 0.1, 2.5e-6, true. */
void rf_write_exact(FILE *out, struct rf_value cell);

bool rf_cell_is_numeric(enum rf_cell_kind kind);
