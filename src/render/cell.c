#include "render/cell.h"

/* Decimals that leave `digits` significant ones, for a value of 1 or more. */
static int decimals_for(double value, int digits)
{
    const double rounded = value * (1 + 0.5 * pow(10, -digits)); /* 9.9999 is 10.00 */
    const int before_point = value >= 1 ? (int)fmin(floor(log10(rounded)), digits) + 1 : 1;
    return digits > before_point ? digits - before_point : 0;
}

static RF_PRINTF(1, 2) struct rf_shown formatted(const char *format, ...)
{
    struct rf_shown out;
    RF_FORMAT_ARGUMENTS(out.text, format);
    return out;
}

static struct rf_shown grouped(double value, int decimals, const char *unit)
{
    const struct rf_phrase plain = rf_phrase("%.*f", decimals, fabs(value));
    const size_t whole = strcspn(plain.text, ".,");
    char head[RF_SHOWN_BYTES];
    int length = 0;
    if (value < 0 && plain.text[strspn(plain.text, "0.")])
        head[length++] = '-';
    for (size_t i = 0; i < whole; i++) {
        if (i > 0 && (whole - i) % 3 == 0)
            head[length++] = ',';
        head[length++] = plain.text[i];
    }
    return formatted("%.*s%s%s", length, head, plain.text + whole, unit);
}

/* Uses the largest of the units that leaves at least 1; each is 1000 times the one before. */
static struct rf_shown scaled(double value, const char *const *units, int digits)
{
    for (; units[1] && value >= 1000 - 0.5 * pow(10, fmin(3 - digits, 0)); units++)
        value /= 1000;
    return grouped(value, value == 0 ? 0 : decimals_for(value, digits), *units);
}

struct rf_shown rf_show_number(enum rf_cell_kind kind, double value, const char *precision)
{
    static const char *const flops[] = {" FLOP/s",  " kFLOP/s", " MFLOP/s",
                                        " GFLOP/s", " TFLOP/s", NULL};
    static const char *const ops[] = {" OP/s", " kOP/s", " MOP/s", " GOP/s", " TOP/s", NULL};
    static const char *const flop_counts[] = {" FLOP",  " kFLOP", " MFLOP", " GFLOP",
                                              " TFLOP", " PFLOP", " EFLOP", NULL};
    static const char *const op_counts[] = {" OP",  " kOP", " MOP", " GOP",
                                            " TOP", " POP", " EOP", NULL};
    static const char *const byte_rates[] = {" B/s", " kB/s", " MB/s", " GB/s", NULL};
    static const char *const bytes[] = {" B", " kB", " MB", " GB", " TB", NULL};
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E", NULL};
    static const char *const times[] = {" ns", " us", " ms", " s", NULL};
    static const char *const joules[] = {" pJ", " nJ", " uJ", " mJ", " J", " kJ", " MJ", NULL};
    const char *const *op_rates = strncmp(precision, "int", 3) == 0 ? ops : flops;
    /* Five digits above 1,000 T, so that a datasheet's 1,978.9 is shown as printed. */
    const int op_digits = value >= 1e15 ? 5 : 4;
    switch (kind) {
    case RF_CELL_ID:
        return formatted("%.0f", value);
    case RF_CELL_AMOUNT:
    case RF_CELL_BYTES:
        return scaled(value, kind == RF_CELL_BYTES ? bytes : prefixes, value < 1000 ? 1 : 4);
    case RF_CELL_OPS:
        return scaled(value, op_rates == ops ? op_counts : flop_counts, value < 1000 ? 1 : 3);
    case RF_CELL_OPS_PER_S:
        return scaled(value, op_rates, op_digits);
    case RF_CELL_OPS_PER_JOULE:
        return formatted("%s per W", scaled(value, op_rates, op_digits).text);
    case RF_CELL_BYTES_PER_S:
        return scaled(value, byte_rates, 3);
    case RF_CELL_GIB:
        return grouped(value / 0x1p30, 0, " GiB");
    case RF_CELL_SECONDS:
        return scaled(value * 1e9, times, 4);
    case RF_CELL_SECONDS_CHANGE:
        return formatted("%s%s", value < 0 ? "-" : "+", scaled(fabs(value) * 1e9, times, 4).text);
    case RF_CELL_PERCENT:
        return grouped(value, 1, "%");
    case RF_CELL_FRACTION:
        return grouped(100 * value, 1, "%");
    case RF_CELL_CHANGE:
        return formatted("%+.1f%%", fabs(value) < 0.05 ? 0 : value);
    case RF_CELL_SPREAD:
        return formatted("\u00B1%.1f%%", 100 * value);
    case RF_CELL_RATIO:
        return grouped(value, value > 0 && value < 0.1 ? 4 : decimals_for(value, 3), "");
    case RF_CELL_HERTZ:
        return grouped(value / 1e6, 0, " MHz");
    case RF_CELL_JOULES:
        return scaled(value * 1e12, joules, 4);
    case RF_CELL_CELSIUS:
        return grouped(value, 0, " \u00B0C");
    default:
        return grouped(value, 0, kind == RF_CELL_WATTS ? " W" : "");
    }
}

bool rf_cell_is_numeric(enum rf_cell_kind kind)
{
    return kind != RF_CELL_TEXT && kind != RF_CELL_NAME;
}

struct rf_shown rf_show_cell(const struct rf_column *column, const struct rf_cells *row)
{
    const struct rf_value cell = rf_cell(row, column);
    if (cell.type == RF_A_FLAG)
        return formatted("%s", cell.number > 0 ? "yes" : "no");
    if (cell.type == RF_A_TEXT && column->kind == RF_CELL_NAME)
        return rf_name_shorten(cell.text, RF_NAME_CHARACTERS);
    if (cell.type != RF_A_NUMBER)
        return formatted("%s", cell.type == RF_A_TEXT ? cell.text : "-");
    enum rf_cell_kind kind = column->kind;
    if (!rf_cell_is_numeric(kind) && !column->heading && cell.number != floor(cell.number))
        return formatted("%.4g", cell.number); /* of a column that is meant for programs */
    if (kind == RF_CELL_RATE)
        kind = strcmp(rf_cell_in_role(row, RF_IS_RATE_OF).text, "ops") == 0 ? RF_CELL_OPS_PER_S
                                                                            : RF_CELL_BYTES_PER_S;
    return rf_show_number(kind, cell.number, rf_cell_in_role(row, RF_IS_PRECISION).text);
}
