#include <string.h>

#include "base/json.h"
#include "base/plain_text.h"
#include "render/render.h"

static void write_escaped(FILE *out, const char *text)
{
    while (*text) {
        const size_t control_bytes = rf_control_bytes(text);
        if (*text == '"')
            fputc('"', out);
        fputc(control_bytes > 0 ? ' ' : *text, out);
        text += control_bytes > 0 ? control_bytes : 1;
    }
}

static void write_text(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",\";") ? "\"" : "";
    /* A spreadsheet would run these as formulas. */
    const char first = text[strspn(text, " \t\r\n")];
    fprintf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    write_escaped(out, text);
    fputs(quote, out);
}

static void write_cell(FILE *out, const json_t *cell)
{
    if (json_is_string(cell)) {
        write_text(out, json_string_value(cell));
    } else if (json_is_number(cell) || json_is_boolean(cell)) {
        json_dumpf(cell, out, JSON_ENCODE_ANY | RF_JSON_DIGITS);
    } else if (json_is_array(cell)) {
        for (size_t i = 0; i < json_array_size(cell); i++) {
            fputs(i == 0 ? "\"" : " | ", out);
            write_escaped(out, json_string_value(json_array_get(cell, i)));
        }
        fputc('"', out);
    }
}

static void write_table(FILE *out, const struct rf_table *table)
{
    fprintf(out, "%s\n", table->layout->csv_header);
    for (size_t i = 0; i < json_array_size(table->rows); i++) {
        for (const char *rest = table->layout->csv_header; *rest;) {
            char key[64];
            const size_t length = strcspn(rest, ",");
            rf_format(key, sizeof key, "%.*s", (int)length, rest);
            write_cell(out, json_object_get(json_array_get(table->rows, i), key));
            rest += length;
            fputc(*rest ? *rest++ : '\n', out);
        }
    }
}

enum rf_status rf_render_csv(FILE *out, const struct rf_document *document, struct rf_error *err)
{
    char choices[256] = "";
    for (size_t i = 0; i < document->table_count; i++) {
        const struct rf_table *table = &document->tables[i];
        if (!document->csv_table || strcmp(table->layout->key, document->csv_table) == 0) {
            write_table(out, table);
            return RF_OK;
        }
        rf_append(choices, sizeof choices, ", ", table->layout->key);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "unknown table '%s'; use one of %s", document->csv_table,
                   choices);
}
