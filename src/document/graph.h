/* A plot on linear axes, in base units: panels, one above the other, that share their x axis. */
#pragma once

#include "document/column.h"

enum { RF_MAX_PANELS = 12, RF_MAX_MARKS = 3 };

enum rf_panel_style {
    RF_PANEL_LINE,    /* an unknown y breaks it */
    RF_PANEL_COLUMNS, /* each from its x to the next point's; the last point only ends them */
    RF_PANEL_STRIP,   /* shaded from the previous point to each one whose y is not 0 */
};

struct rf_xy {
    double x;
    double y;
};

/* A reference line. It is drawn if it has a label and its place is known. */
struct rf_mark_line {
    const char *label;
    double at;
    bool is_limit; /* columns that lie before it are flagged */
};

struct rf_panel {
    const char *label;
    enum rf_panel_style style;
    enum rf_cell_kind kind;
    struct rf_mark_line level;
    const struct rf_xy *points; /* in order of x */
    size_t count;
};

/* Texts that are pointers must be constants. */
struct rf_graph {
    const char *heading; /* neighbours that have the same one stand together */
    char title[128];
    char caption[128];
    const char *precision; /* gives its colour, and tells FLOP/s from OP/s; "" for none */
    enum rf_cell_kind x_kind;
    struct rf_mark_line marks[RF_MAX_MARKS];
    struct rf_panel panels[RF_MAX_PANELS];
    size_t panel_count;
};
