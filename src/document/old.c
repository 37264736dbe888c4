/* OLD: turns tables of JSON rows into typed ones. */
#include <string.h>

#include "document/document.h"

static struct rf_column *column(struct rf_document *d, struct rf_table_layout *l, const char *key,
                                unsigned roles)
{
    struct rf_column *all = (struct rf_column *)l->columns;
    for (size_t i = 0; i < l->column_count; i += 2)
        if (strcmp(all[i].key, key) == 0)
            return &all[i];
    all[l->column_count] = (struct rf_column){
        rf_arena_text(&d->arena, key),
        .from = {.storage = strcmp(key, "notes") ? RF_STORED_TEXT : RF_STORED_NOTES},
        .roles = roles};
    all[l->column_count + 1] =
        (struct rf_column){.from = {.storage = RF_STORED_TEXT}, .roles = RF_STANDS_IN};
    l->column_count += 2;
    return &all[l->column_count - 2];
}

static void settle(struct rf_document *d, struct rf_table *t, json_t *rows)
{
    struct rf_table_layout *l = rf_arena_alloc(&d->arena, sizeof *l);
    *l = *t->layout;
    l->columns = rf_arena_alloc(&d->arena, 256 * sizeof *l->columns);
    char *rest = (char *)rf_arena_text(&d->arena, l->csv_header);
    for (const char *key; (key = strsep(&rest, ","));)
        column(d, l, key, 0);
    int place = 0;
    for (const struct rf_old_column *o = l->old_view; o && o->key; o++) {
        struct rf_column *c = column(d, l, o->key, RF_JSON_ONLY);
        c->place = ++place, c->heading = o->heading, c->kind = o->kind;
    }
    const char *const roles[] = {NULL,           l->bar_key,      l->state_key,
                                 l->section_key, l->footnote_key, "precision",
                                 "rate_of",      "advice",        "saving_s"};
    for (size_t i = 0; i < RF_COUNT(roles); i++)
        if (roles[i])
            column(d, l, roles[i], RF_JSON_ONLY)->roles |= 1U << i;
    column(d, l, "detail", RF_JSON_ONLY)->roles |= RF_IS_DETAIL;
    for (const struct rf_old_gauge *g = l->gauges; g && g->key; g++)
        column(d, l, g->key, RF_JSON_ONLY)->gauge = (struct rf_gauge){g->name, g->help, g->labels};
    const char *key;
    json_t *v;
    for (size_t r = 0; r < json_array_size(rows); r++)
        json_object_foreach (json_array_get(rows, r), key, v)
            if (strcmp(key, "minor") != 0 && strcmp(key, "deferred") != 0 &&
                (column(d, l, key, RF_JSON_ONLY), !json_is_string(v)))
                column(d, l, key, RF_JSON_ONLY)->from.storage =
                    json_is_number(v)    ? RF_STORED_NUMBER
                    : json_is_boolean(v) ? RF_STORED_FLAG
                    : json_is_object(v)  ? RF_STORED_BY_PATH
                    : json_is_array(v)   ? RF_STORED_NOTES
                                         : RF_STORED_TEXT;
    t->row_count = json_array_size(rows);
    t->cells = rf_arena_alloc(&d->arena, (t->row_count + 1) * sizeof(void *));
    for (size_t r = 0; r < t->row_count; r++) {
        json_t *row = json_array_get(rows, r);
        struct rf_cells *c = t->cells[r] =
            rf_cells_new(&d->arena, l->columns, l->column_count, NULL);
        c->is_hidden = json_object_get(row, "minor");
        c->is_deferred = json_object_get(row, "deferred");
        for (size_t i = 0; i < l->column_count; i += 2) {
            v = json_object_get(row, l->columns[i].key);
            if (json_is_string(v))
                c->values[i + 1].text = rf_arena_shared_text(&d->arena, json_string_value(v));
            else if (json_is_number(v) || json_is_boolean(v))
                c->values[i].number = json_is_number(v) ? json_number_value(v) : json_is_true(v);
            for (size_t n = 0; n < json_array_size(v); n++)
                rf_notes_add(&d->arena, &c->notes, "%s", json_string_value(json_array_get(v, n)));
            if (json_is_object(v)) {
                double *by = rf_arena_alloc(&d->arena, RF_PATH_COUNT * sizeof *by);
                for (int p = 0; p < RF_PATH_COUNT; p++) {
                    json_t *n = json_object_get(v, rf_paths[p].name);
                    by[p] = n ? json_number_value(n) : RF_UNKNOWN;
                }
                c->values[i].by_path = NULL;
            }
        }
    }
    t->layout = l;
}

void rf_document_settle(struct rf_document *d)
{
    for (size_t i = 0; i < d->table_count; i++)
        if (!d->tables[i].layout->columns)
            settle(d, &d->tables[i], d->tables[i].rows);
}
