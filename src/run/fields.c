#include "run/fields.h"

#include <limits.h>
#include <string.h>

#include "base/json.h"
#include "run/run.h"

/* Writers return JSON null for a field to leave out, and NULL when memory is exhausted. */

static json_t *number_or_null(double value)
{
    return isfinite(value) ? rf_json_number(value) : json_null();
}

/* Takes ownership of both. */
static json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_is_null(value) || json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *null_if_empty(json_t *object)
{
    if (!object || json_object_size(object) > 0)
        return object;
    json_decref(object);
    return json_null();
}

/* Text that was not UTF-8 grows as it is mended, and must still fit when it is read back. */
static json_t *write_chars(const struct rf_field *field, const void *slot)
{
    json_t *text = *(const char *)slot ? rf_json_text(slot) : json_null();
    const char *mended = json_string_value(text);
    size_t length = json_string_length(text);
    if (length < field->size)
        return text;
    for (length = field->size - 1; (mended[length] & 0xC0) == 0x80;)
        length--;
    json_t *cut = json_stringn(mended, length);
    json_decref(text);
    return cut;
}

static json_t *write_text(const struct rf_field *field, const void *slot)
{
    (void)field;
    const char *text = *(const char *const *)slot;
    return text && *text ? rf_json_text(text) : json_null();
}

static json_t *write_number(const struct rf_field *field, const void *slot)
{
    (void)field;
    return number_or_null(*(const double *)slot);
}

static json_t *write_int(const struct rf_field *field, const void *slot)
{
    const int value = *(const int *)slot;
    if (value < 0)
        return json_null();
    return field->name_of ? json_string(field->name_of(value)) : json_integer(value);
}

static json_t *write_by_name(const struct rf_field *field, const void *slot)
{
    const double *values = slot;
    json_t *object = json_object();
    for (int i = 0; i < (int)field->size; i++)
        object = with_member(object, field->name_of(i), number_or_null(values[i]));
    return null_if_empty(object);
}

static json_t *write_counters(const struct rf_field *field, const void *slot)
{
    (void)field;
    const struct rf_counters *counters = slot;
    json_t *object = json_object();
    for (size_t i = 0; i < counters->count; i++)
        object =
            with_member(object, counters->items[i].name, number_or_null(counters->items[i].value));
    return null_if_empty(object);
}

static json_t *write_record(const struct rf_field *field, const void *slot)
{
    return null_if_empty(rf_record_to_json(field->fields, slot));
}

struct reading {
    const struct rf_field *field;
    json_t *value;
    void *slot;
    struct rf_arena *arena;
    struct rf_error *err;
};

static enum rf_status read_text(const struct reading *r)
{
    *(const char **)r->slot = rf_arena_text(r->arena, json_string_value(r->value));
    return r->arena->exhausted ? RF_FAIL_NO_MEMORY(r->err) : RF_OK;
}

static enum rf_status read_chars(const struct reading *r)
{
    if (json_string_length(r->value) >= r->field->size)
        return RF_FAIL(r->err, RF_ERR_INPUT, "longer than %zu bytes", r->field->size - 1);
    rf_format(r->slot, r->field->size, "%s", json_string_value(r->value));
    return RF_OK;
}

static enum rf_status take_number(const json_t *value, double *out, struct rf_error *err)
{
    if (!json_is_number(value) || json_number_value(value) < 0)
        return RF_FAIL(err, RF_ERR_INPUT, "must be a number that is not negative");
    *out = json_number_value(value);
    return RF_OK;
}

static enum rf_status read_number(const struct reading *r)
{
    return take_number(r->value, r->slot, r->err);
}

static enum rf_status read_index(const struct reading *r)
{
    const double value = json_number_value(r->value);
    if (value < 0 || value > INT_MAX || value != floor(value))
        return RF_FAIL(r->err, RF_ERR_INPUT, "must be a position in a list");
    *(int *)r->slot = (int)value;
    return RF_OK;
}

static enum rf_status find_name(const struct reading *r, const char *name, int *out)
{
    for (*out = 0; *out < (int)r->field->size; ++*out)
        if (strcmp(r->field->name_of(*out), name) == 0)
            return RF_OK;
    *out = 0;
    return r->field->is_open ? RF_OK : RF_FAIL(r->err, RF_ERR_INPUT, "unknown name '%s'", name);
}

static enum rf_status read_enum(const struct reading *r)
{
    return find_name(r, json_string_value(r->value), r->slot);
}

static enum rf_status read_by_name(const struct reading *r)
{
    const char *name;
    json_t *value;
    json_object_foreach (r->value, name, value) {
        int index;
        RF_TRY(find_name(r, name, &index));
        RF_TRY(take_number(value, (double *)r->slot + index, r->err));
    }
    return RF_OK;
}

static enum rf_status read_counters(const struct reading *r)
{
    const char *name;
    json_t *value;
    json_object_foreach (r->value, name, value) {
        double number;
        RF_TRY(take_number(value, &number, r->err));
        rf_counters_append(r->arena, r->slot, rf_arena_text(r->arena, name), number);
    }
    return r->arena->exhausted ? RF_FAIL_NO_MEMORY(r->err) : RF_OK;
}

static enum rf_status read_record(const struct reading *r)
{
    return rf_record_from_json(r->field->fields, r->value, r->slot, r->arena, r->err);
}

static const struct codec {
    json_type type; /* JSON_REAL stands for any number */
    const char *type_name;
    json_t *(*write)(const struct rf_field *field, const void *slot);
    enum rf_status (*read)(const struct reading *r);
} codecs[] = {
    [RF_FIELD_TEXT] = {JSON_STRING, "text", write_text, read_text},
    [RF_FIELD_CHARS] = {JSON_STRING, "text", write_chars, read_chars},
    [RF_FIELD_NUMBER] = {JSON_REAL, "a number", write_number, read_number},
    [RF_FIELD_INDEX] = {JSON_REAL, "a number", write_int, read_index},
    [RF_FIELD_ENUM] = {JSON_STRING, "text", write_int, read_enum},
    [RF_FIELD_BY_NAME] = {JSON_OBJECT, "an object", write_by_name, read_by_name},
    [RF_FIELD_COUNTERS] = {JSON_OBJECT, "an object", write_counters, read_counters},
    [RF_FIELD_RECORD] = {JSON_OBJECT, "an object", write_record, read_record},
};

json_t *rf_record_to_json(const struct rf_field *fields, const void *record)
{
    json_t *object = json_object();
    for (const struct rf_field *field = fields; field->key; field++) {
        json_t *value = codecs[field->type].write(field, (const char *)record + field->offset);
        object = with_member(object, field->key, value);
    }
    return object;
}

static enum rf_status read_field(const struct reading *r)
{
    const struct codec *codec = &codecs[r->field->type];
    const bool is_blank = json_is_string(r->value) && json_string_length(r->value) == 0;
    if (!r->value || json_is_null(r->value) || is_blank)
        return r->field->is_required ? RF_FAIL(r->err, RF_ERR_INPUT, "missing") : RF_OK;
    if ((json_is_number(r->value) ? JSON_REAL : json_typeof(r->value)) != codec->type)
        return RF_FAIL(r->err, RF_ERR_INPUT, "must be %s", codec->type_name);
    return codec->read(r);
}

enum rf_status rf_record_from_json(const struct rf_field *fields, json_t *object, void *record,
                                   struct rf_arena *arena, struct rf_error *err)
{
    if (!json_is_object(object))
        return RF_FAIL(err, RF_ERR_INPUT, "must be an object");
    for (const struct rf_field *field = fields; field->key; field++) {
        const struct reading reading = {field, json_object_get(object, field->key),
                                        (char *)record + field->offset, arena, err};
        const enum rf_status status = read_field(&reading);
        if (status != RF_OK) {
            rf_error_prefix(err, "%s", field->key);
            return status;
        }
    }
    return RF_OK;
}
