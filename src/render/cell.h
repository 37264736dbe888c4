/* A cell as people read it: scaled, with its unit. */
#pragma once

#include "document/document.h"
#include "render/user_text.h"

/* "-" for an unknown number. Control characters in text are left to the caller. */
struct rf_shown rf_show_cell(const struct rf_column *column, const struct rf_cells *row);

/* `precision` tells FLOP/s from OP/s. */
struct rf_shown rf_show_number(enum rf_cell_kind kind, double value, const char *precision);

/* A number or a flag for programs, spelt as in a run file: 12, 0.1, 2.5e-6, true. */
void rf_write_exact(FILE *out, struct rf_value cell);

bool rf_cell_is_numeric(enum rf_cell_kind kind);
