/* What a number or a text stands for, which tells a renderer how to show it. */
#pragma once

enum rf_cell_kind {
    RF_CELL_TEXT,
    RF_CELL_NAME, /* the user's text, shortened for display */
    RF_CELL_ID,
    RF_CELL_COUNT,  /* shown in full */
    RF_CELL_AMOUNT, /* with a prefix */
    RF_CELL_OPS_PER_S,
    RF_CELL_RATE, /* operations or bytes per second, as the row's "rate_of" says */
    RF_CELL_BYTES_PER_S,
    RF_CELL_BYTES,
    RF_CELL_GIB,
    RF_CELL_SECONDS,
    RF_CELL_PERCENT,
    RF_CELL_FRACTION, /* of 1, shown as a percentage */
    RF_CELL_CHANGE,   /* a percentage with its sign */
    RF_CELL_SPREAD,
    RF_CELL_RATIO,
    RF_CELL_HERTZ,
    RF_CELL_WATTS,
    RF_CELL_JOULES,
    RF_CELL_OPS_PER_JOULE,
    RF_CELL_CELSIUS,
};
