#include "base/json_writer.h"

#include "base/control_characters.h"
#include "base/input.h"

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
    unsigned __int128 units = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    const int shift = 53 - exponent;
    const unsigned __int128 half = (unsigned __int128)1 << (shift - 1);
    int decimals = 0;
    for (const unsigned __int128 least = 2 * half * (uint64_t)1e14; units < least; decimals++)
        units *= 10;
    uint64_t digits = (uint64_t)((units + half - 1 + (units >> shift & 1)) >> shift); /* to even */
    for (; decimals > 1 && digits % 10 == 0; decimals--)
        digits /= 10;
    write_digits(out, digits, decimals);
}

void rf_write_exact(FILE *out, double number)
{
    if (number == floor(number) && fabs(number) < 0x1p53) {
        if (number < 0)
            fputc('-', out);
        write_digits(out, (uint64_t)fabs(number), 0);
    } else if (number >= 1e-4 && number < 1e14) {
        write_fraction(out, number);
    } else {
        char text[32];
        snprintf(text, sizeof text, "%.15g", number);
        const size_t digits = strcspn(text, "e");
        fwrite(text, 1, digits, out);
        if (text[digits])
            fprintf(out, "e%ld", strtol(text + digits + 1, NULL, 10));
        else if (!strchr(text, '.'))
            fputs(".0", out);
    }
}

static void write_text(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (unsigned char c; (c = (unsigned char)*text);) {
        if (c >= ' ' && c < 0x80 && c != '"' && c != '\\') {
            putc_unlocked(*text++, out);
        } else if (c >= 0x80 && rf_character_bytes(text) > 0) {
            fwrite_unlocked(text, 1, rf_character_bytes(text), out);
            text += rf_character_bytes(text);
        } else {
            fprintf(out, c == '"' || c == '\\' ? "\\%c" : "\\u%04X",
                    c < 0x80 ? c : rf_windows_point(c));
            text++;
        }
    }
    putc_unlocked('"', out);
}

static void start_line(FILE *out, int indent)
{
    putc_unlocked('\n', out);
    for (int i = 0; i < indent; i++)
        putc_unlocked(' ', out);
}

// NOLINTNEXTLINE(misc-no-recursion): through the parents that had no member yet
void rf_json_begin_member(struct rf_json_writer *writer, const char *key)
{
    FILE *out = writer->out;
    if (!writer->has_members && writer->parent)
        rf_json_begin_member(writer->parent, writer->key);
    putc_unlocked(writer->has_members ? ',' : writer->brackets[0], out);
    if (writer->indent > 0)
        start_line(out, writer->indent);
    else if (writer->has_members)
        putc_unlocked(' ', out);
    writer->has_members = true;
    if (key) {
        write_text(out, key);
        putc_unlocked(':', out);
        putc_unlocked(' ', out);
    }
}

struct rf_json_writer rf_json_open(struct rf_json_writer *parent, const char *key,
                                   const char *brackets)
{
    const int indent = parent->indent > 0 ? parent->indent + 2 : 0;
    return (struct rf_json_writer){parent->out, brackets, indent, parent, key, false};
}

void rf_json_close(struct rf_json_writer *writer)
{
    if (!writer->has_members && writer->parent)
        rf_json_begin_member(writer->parent, writer->key);
    if (writer->has_members && writer->indent > 0)
        start_line(writer->out, writer->indent - 2);
    fputs_unlocked(writer->brackets + writer->has_members, writer->out);
}

void rf_json_add_text(struct rf_json_writer *writer, const char *key, const char *text)
{
    rf_json_begin_member(writer, key);
    write_text(writer->out, text);
}

void rf_json_add_number(struct rf_json_writer *writer, const char *key, double number)
{
    if (!isfinite(number))
        return;
    rf_json_begin_member(writer, key);
    rf_write_exact(writer->out, number);
}
