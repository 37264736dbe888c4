#include "text/decimal_mark.h"

enum { ENOUGH_CELLS = 1 << 20, GROUP_DIGITS = 3 };

bool rf_decimal_read(struct rf_decimal *decimal, struct rf_cell cell, int exponent, double *out)
{
    struct rf_number number;
    if (!rf_number_parse(cell.text, exponent, &number, &decimal->notation))
        return false;
    char *first_doubt = decimal->first_doubt[number.doubt];
    if (number.doubt != RF_MARK_NONE && !first_doubt[0])
        rf_format(first_doubt, sizeof decimal->first_doubt[0], "line %ld: '%s' (%s)", cell.line,
                  cell.text, cell.title);
    if (number.doubt == (decimal->given ? decimal->given : RF_MARK_POINT))
        rf_number_parse(cell.text, exponent - GROUP_DIGITS, &number, &decimal->notation);
    *out = number.value;
    return true;
}

void rf_decimal_observe(struct rf_decimal *decimal, const char *text)
{
    if (decimal->observed_cells++ < ENOUGH_CELLS)
        rf_notation_observe(&decimal->notation, text);
}

enum rf_status rf_decimal_settle(const struct rf_decimal *decimal, bool *needs_comma,
                                 struct rf_error *err)
{
    const enum rf_mark shown = rf_notation_decimal_mark(&decimal->notation);
    const bool is_contradictory = rf_notation_is_contradictory(&decimal->notation);
    *needs_comma = false;
    for (enum rf_mark mark = RF_MARK_POINT; mark < RF_MARK_COUNT; mark++) {
        if (decimal->given || !decimal->first_doubt[mark][0])
            continue;
        if (is_contradictory ||
            (shown == RF_MARK_NONE && mark != decimal->presumed && !decimal->presumes_both))
            return RF_FAIL(err, RF_ERR_INPUT,
                           "%s reads two ways, and %s; give --decimal point or --decimal comma",
                           decimal->first_doubt[mark],
                           is_contradictory ? "other cells use both decimal marks"
                                            : "no other cell shows the decimal mark");
        *needs_comma = shown == RF_MARK_COMMA;
    }
    return RF_OK;
}
