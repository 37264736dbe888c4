/* The text exposition format, as node_exporter's textfile collector and the Pushgateway read it. */
#include <string.h>

#include "base/json.h"
#include "base/plain_text.h"
#include "render/render.h"

static void write_label_value(FILE *out, const json_t *cell)
{
    if (json_is_number(cell))
        fprintf(out, "%.15g", json_number_value(cell));
    for (const char *text = json_string_value(cell); text && *text;) {
        const size_t control_bytes = rf_control_bytes(text);
        if (strchr("\\\"\n", *text))
            fputc('\\', out);
        fputc(*text == '\n' ? 'n' : control_bytes > 0 ? ' ' : *text, out);
        text += control_bytes > 0 ? control_bytes : 1;
    }
}

static void write_labels(FILE *out, const char *keys, const json_t *row)
{
    bool has_any = false;
    while (*keys) {
        char key[64];
        const size_t length = strcspn(keys, ",");
        rf_format(key, sizeof key, "%.*s", (int)length, keys);
        keys += length + (keys[length] == ',');
        if (!json_object_get(row, key))
            continue;
        fprintf(out, "%c%s=\"", has_any ? ',' : '{', key);
        write_label_value(out, json_object_get(row, key));
        fputc('"', out);
        has_any = true;
    }
    fputs(has_any ? "}" : "", out);
}

static void write_gauge(FILE *out, const struct rf_old_gauge *gauge, const json_t *rows)
{
    bool is_introduced = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const double value = rf_json_get_number(row, gauge->key);
        if (!rf_is_known(value))
            continue;
        if (!is_introduced)
            fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", gauge->name, gauge->help, gauge->name);
        is_introduced = true;
        fputs(gauge->name, out);
        write_labels(out, gauge->labels, row);
        fprintf(out, " %.15g\n", value);
    }
}

static enum rf_status write_gauges(FILE *out, const struct rf_document *document,
                                   struct rf_error *err)
{
    (void)err;
    for (const struct rf_table *table = document->tables;
         table < document->tables + document->table_count; table++)
        for (const struct rf_old_gauge *gauge = table->layout->gauges; gauge && gauge->key; gauge++)
            write_gauge(out, gauge, table->rows);
    return RF_OK;
}

const struct rf_renderer rf_prometheus_renderer = {"prometheus", ".prom", write_gauges};
