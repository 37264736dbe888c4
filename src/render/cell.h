/* A cell as people read it: scaled, with its unit. */
#pragma once

#include "document/document.h"
#include "render/user_text.h"

enum { RF_NAME_CHARACTERS = 56 };

/* "-" for an unknown number. Control characters in text are left to the caller. */
struct rf_shown rf_show_cell(const struct rf_column *column, const struct rf_cells *row);

/* `precision` tells FLOP/s from OP/s. */
struct rf_shown rf_show_number(enum rf_cell_kind kind, double value, const char *precision);

bool rf_cell_is_numeric(enum rf_cell_kind kind);
