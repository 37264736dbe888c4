#include "render/cell.h"

#include <stdlib.h>
#include <string.h>

#include "render/short_name.h"

enum { NAME_CHARACTERS = 56 };

/* Decimals that leave `digits` significant ones, for a value of 1 or more. */
static int decimals_for(double value, int digits)
{
    const int before_point = value >= 1 ? (int)floor(log10(value)) + 1 : 1;
    return digits > before_point ? digits - before_point : 0;
}

static void write_grouped(double value, int decimals, const char *unit, char *out)
{
    char plain[RF_CELL_BYTES_MAX / 2];
    rf_format(plain, sizeof plain, "%.*f", decimals, fabs(value));
    const size_t whole = strcspn(plain, ".,");
    size_t length = 0;
    if (value < 0 && plain[strspn(plain, "0.")])
        out[length++] = '-';
    for (size_t i = 0; i < whole; i++) {
        if (i > 0 && (whole - i) % 3 == 0)
            out[length++] = ',';
        out[length++] = plain[i];
    }
    rf_format(out + length, RF_CELL_BYTES_MAX - length, "%s%s", plain + whole, unit);
}

/* Uses the largest of the units that leaves at least 1; each is 1000 times the one before. */
static void write_scaled(double value, const char *const *units, int digits, char *out)
{
    for (; units[1] && value >= 1000; units++)
        value /= 1000;
    write_grouped(value, value == 0 ? 0 : decimals_for(value, digits), *units, out);
}

static void write_ops_per_s(double value, const char *precision, char *out)
{
    static const char *const flops[] = {" FLOP/s",  " kFLOP/s", " MFLOP/s",
                                        " GFLOP/s", " TFLOP/s", NULL};
    static const char *const ops[] = {" OP/s", " kOP/s", " MOP/s", " GOP/s", " TOP/s", NULL};
    const bool is_integer = strncmp(precision, "int", 3) == 0;
    /* Five digits above 1,000, so that a datasheet's 1,978.9 is shown as printed. */
    write_scaled(value, is_integer ? ops : flops, value >= 1e15 ? 5 : 4, out);
}

void rf_number_format(enum rf_cell_kind kind, double value, const char *precision,
                      char out[RF_CELL_BYTES_MAX])
{
    static const char *const byte_rates[] = {" B/s", " kB/s", " MB/s", " GB/s", NULL};
    static const char *const bytes[] = {" B", " kB", " MB", " GB", " TB", NULL};
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E", NULL};
    static const char *const times[] = {" ns", " us", " ms", " s", NULL};
    static const char *const joules[] = {" pJ", " nJ", " uJ", " mJ", " J", " kJ", " MJ", NULL};
    switch (kind) {
    case RF_CELL_ID:
        rf_format(out, RF_CELL_BYTES_MAX, "%.0f", value);
        break;
    case RF_CELL_AMOUNT:
        write_scaled(value, prefixes, value < 1000 ? 1 : 4, out);
        break;
    case RF_CELL_OPS_PER_S:
        write_ops_per_s(value, precision, out);
        break;
    case RF_CELL_BYTES_PER_S:
        write_scaled(value, byte_rates, 3, out);
        break;
    case RF_CELL_BYTES:
        write_scaled(value, bytes, value < 1000 ? 1 : 4, out);
        break;
    case RF_CELL_GIB:
        write_grouped(value / 0x1p30, 0, " GiB", out);
        break;
    case RF_CELL_SECONDS:
        write_scaled(value * 1e9, times, 4, out);
        break;
    case RF_CELL_PERCENT:
        write_grouped(value, 1, "%", out);
        break;
    case RF_CELL_FRACTION:
        write_grouped(100 * value, 1, "%", out);
        break;
    case RF_CELL_CHANGE:
        rf_format(out, RF_CELL_BYTES_MAX, "%+.1f%%", value);
        break;
    case RF_CELL_SPREAD:
        rf_format(out, RF_CELL_BYTES_MAX, "\u00B1%.1f%%", 100 * value);
        break;
    case RF_CELL_RATIO:
        write_grouped(value, value > 0 && value < 0.1 ? 4 : decimals_for(value, 3), "", out);
        break;
    case RF_CELL_HERTZ:
        write_grouped(value / 1e6, 0, " MHz", out);
        break;
    case RF_CELL_JOULES:
        write_scaled(value * 1e12, joules, 4, out);
        break;
    case RF_CELL_OPS_PER_JOULE:
        write_ops_per_s(value, precision, out);
        rf_append(out, RF_CELL_BYTES_MAX, " ", "per W");
        break;
    case RF_CELL_CELSIUS:
        write_grouped(value, 0, " \u00B0C", out);
        break;
    default:
        write_grouped(value, 0, kind == RF_CELL_WATTS ? " W" : "", out);
    }
}

bool rf_cell_is_numeric(enum rf_cell_kind kind)
{
    return kind != RF_CELL_TEXT && kind != RF_CELL_NAME;
}

void rf_cell_format(const struct rf_column *column, const struct rf_cells *row,
                    char out[RF_CELL_BYTES_MAX])
{
    const struct rf_value cell = rf_cell(row, column);
    if (cell.type == RF_A_NUMBER) {
        enum rf_cell_kind kind = column->kind;
        if (kind == RF_CELL_RATE)
            kind = strcmp(rf_cell_in_role(row, RF_IS_RATE_OF).text, "ops") == 0
                       ? RF_CELL_OPS_PER_S
                       : RF_CELL_BYTES_PER_S;
        rf_number_format(kind, cell.number, rf_cell_in_role(row, RF_IS_PRECISION).text, out);
    } else if (cell.type == RF_A_FLAG) {
        rf_format(out, RF_CELL_BYTES_MAX, "%s", cell.number > 0 ? "yes" : "no");
    } else if (cell.type == RF_A_TEXT && column->kind == RF_CELL_NAME) {
        rf_name_shorten(cell.text, NAME_CHARACTERS, out, RF_CELL_BYTES_MAX);
    } else {
        rf_format(out, RF_CELL_BYTES_MAX, "%s", cell.type == RF_A_TEXT ? cell.text : "-");
    }
}

/* printf would take a third of the time of a large job's report. */
static void write_digits(FILE *out, uint64_t digits, int decimals)
{
    char text[32];
    char *start = text + sizeof text;
    for (; digits > 0 || decimals >= 0; digits /= 10) {
        *--start = (char)('0' + digits % 10);
        if (--decimals == 0)
            *--start = '.';
    }
    fwrite_unlocked(start, 1, (size_t)(text + sizeof text - start), out);
}

/* As "%.15g" does, from 1e-4 to 1e14. */
static void write_fraction(FILE *out, double value)
{
    int exponent;
    unsigned __int128 scaled = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    const int shift = 53 - exponent;
    const unsigned __int128 half = (unsigned __int128)1 << (shift - 1);
    int decimals = 0;
    for (const unsigned __int128 least = 2 * half * (uint64_t)1e14; scaled < least; decimals++)
        scaled *= 10;
    uint64_t digits =
        (uint64_t)((scaled + half - 1 + (scaled >> shift & 1)) >> shift); /* to even */
    for (; decimals > 1 && digits % 10 == 0; decimals--)
        digits /= 10;
    write_digits(out, digits, decimals);
}

void rf_write_exact(FILE *out, struct rf_value cell)
{
    if (cell.type == RF_A_FLAG) {
        fputs(cell.number > 0 ? "true" : "false", out);
    } else if (cell.number == floor(cell.number) && fabs(cell.number) < 0x1p53) {
        if (cell.number < 0)
            fputc('-', out);
        write_digits(out, (uint64_t)fabs(cell.number), 0);
    } else if (cell.number >= 1e-4 && cell.number < 1e14) {
        write_fraction(out, cell.number);
    } else {
        char text[32];
        snprintf(text, sizeof text, "%.15g", cell.number);
        const size_t digits = strcspn(text, "e");
        fwrite(text, 1, digits, out);
        if (text[digits])
            fprintf(out, "e%ld", strtol(text + digits + 1, NULL, 10));
        else if (!strchr(text, '.'))
            fputs(".0", out);
    }
}
