#include "run/fields.h"

#include "base/control_characters.h"
#include "base/input.h"

/* Text that was not UTF-8 grows as it is mended, and must still fit when it is read back. */
static void write_chars(struct rf_json_writer *object, const struct rf_field *field,
                        const char *text)
{
    char fitted[sizeof(struct rf_device)]; /* the largest record */
    char *end = fitted;
    for (size_t mended_bytes = 0; *text;) {
        const size_t bytes = rf_character_bytes(text);
        mended_bytes += bytes > 0 ? bytes : rf_windows_point(*text) < 0x800 ? 2 : 3;
        if (mended_bytes >= field->bytes)
            break;
        for (size_t i = 0; i == 0 || i < bytes; i++)
            *end++ = *text++;
    }
    *end = '\0';
    rf_json_add_text(object, field->key, fitted);
}

// NOLINTBEGIN(misc-no-recursion): as deep as the tables of fields nest
static void write_nested(struct rf_json_writer *parent, const struct rf_field *field,
                         const void *slot)
{
    struct rf_json_writer object = rf_json_open(parent, field->key, "{}");
    const struct rf_counters *list = slot;
    for (size_t i = 0; field->type == RF_FIELD_COUNTERS && i < list->count; i++)
        rf_json_add_number(&object, list->items[i].name, list->items[i].value);
    for (int i = 0; field->type == RF_FIELD_BY_NAME && i < field->name_count; i++)
        rf_json_add_number(&object, field->name_of(i), ((const double *)slot)[i]);
    if (field->type == RF_FIELD_RECORD)
        rf_record_write(&object, field->fields, slot);
    if (object.has_members)
        rf_json_close(&object);
}

void rf_record_write(struct rf_json_writer *object, const struct rf_field *fields,
                     const void *record)
{
    for (const struct rf_field *field = fields; field->key; field++) {
        const void *slot = (const char *)record + field->offset;
        const char *text = field->type == RF_FIELD_TEXT ? *(const char *const *)slot : slot;
        switch (field->type) {
        case RF_FIELD_TEXT:
            if (text && *text)
                rf_json_add_text(object, field->key, text);
            break;
        case RF_FIELD_CHARS:
            if (*text)
                write_chars(object, field, text);
            break;
        case RF_FIELD_NUMBER:
            rf_json_add_number(object, field->key, *(const double *)slot);
            break;
        case RF_FIELD_INDEX:
            if (*(const int *)slot >= 0)
                rf_json_add_number(object, field->key, *(const int *)slot);
            break;
        case RF_FIELD_ENUM:
            if (*(const int *)slot >= 0)
                rf_json_add_text(object, field->key, field->name_of(*(const int *)slot));
            break;
        default:
            write_nested(object, field, slot);
        }
    }
}
// NOLINTEND(misc-no-recursion)

/* Readers start with the scanner at a value of the right type. */

static enum rf_status read_number(const struct rf_record_reader *r, double *out)
{
    if (r->json->type != RF_JSON_NUMBER || r->json->number < 0)
        return RF_FAIL(r->err, RF_ERR_INPUT, "must be a number that is not negative");
    *out = r->json->number;
    return RF_OK;
}

static enum rf_status find_name(const struct rf_record_reader *r, const struct rf_field *field,
                                const char *name, int *out)
{
    for (*out = 0; *out < field->name_count; ++*out)
        if (strcmp(field->name_of(*out), name) == 0)
            return RF_OK;
    *out = 0;
    return field->is_open ? RF_OK : RF_FAIL(r->err, RF_ERR_INPUT, "unknown name '%s'", name);
}

static enum rf_status read_by_name(const struct rf_record_reader *r, const struct rf_field *field,
                                   double *values)
{
    for (int index; rf_json_next(r->json);) {
        RF_TRY(find_name(r, field, r->json->key.bytes, &index));
        if (rf_is_known(values[index]))
            return RF_FAIL(r->err, RF_ERR_INPUT, "%s: given twice", r->json->key.bytes);
        RF_TRY(read_number(r, &values[index]));
    }
    return RF_OK;
}

static enum rf_status read_counters(const struct rf_record_reader *r, struct rf_counters *counters)
{
    struct rf_counter items[10000]; /* no more, since each is compared with the others */
    size_t count = 0;
    while (rf_json_next(r->json)) {
        if (count == RF_COUNT(items))
            return RF_FAIL(r->err, RF_ERR_INPUT, "has more than 10,000 keys");
        RF_TRY(read_number(r, &items[count].value));
        const char *name = items[count].name = rf_arena_shared_text(r->arena, r->json->key.bytes);
        if (!name)
            continue;
        for (size_t i = 0; i < count; i++)
            if (items[i].name == name)
                return RF_FAIL(r->err, RF_ERR_INPUT, "%s: given twice", name);
        count++;
    }
    void *room = rf_arena_resize(r->arena, counters->items, count * sizeof *items);
    if (room)
        *counters = (struct rf_counters){memcpy(room, items, count * sizeof *items), count};
    return RF_OK;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the tables of fields nest
static enum rf_status read_value(const struct rf_record_reader *r, const struct rf_field *field)
{
    void *slot = (char *)r->record + field->offset;
    const struct rf_json_text *text = &r->json->text;
    const double number = r->json->number;
    switch (field->type) {
    case RF_FIELD_TEXT:
        *(const char **)slot = rf_arena_shared_text(r->arena, text->bytes);
        return RF_OK;
    case RF_FIELD_CHARS:
        if (text->length >= field->bytes)
            return RF_FAIL(r->err, RF_ERR_INPUT, "longer than %zu bytes", field->bytes - 1);
        memcpy(slot, text->bytes, text->length + 1);
        return RF_OK;
    case RF_FIELD_ENUM:
        return find_name(r, field, text->bytes, slot);
    case RF_FIELD_NUMBER:
        return read_number(r, slot);
    case RF_FIELD_INDEX:
        if (number < 0 || number > INT_MAX || number != floor(number))
            return RF_FAIL(r->err, RF_ERR_INPUT, "must be a position in a list");
        *(int *)slot = (int)number;
        return RF_OK;
    case RF_FIELD_BY_NAME:
        return read_by_name(r, field, slot);
    case RF_FIELD_COUNTERS:
        return read_counters(r, slot);
    default:
        return rf_record_read(
            &(struct rf_record_reader){r->json, r->arena, r->err, field->fields, .record = slot});
    }
}

/* Keys mostly come in the table's order, so the search starts after the last one. */
static const struct rf_field *find_field(struct rf_record_reader *r)
{
    const struct rf_field *start = r->last ? r->last + 1 : r->fields;
    const struct rf_field *field = start;
    do {
        if (field->key && strcmp(field->key, r->json->key.bytes) == 0)
            return r->last = field;
        field = field->key ? field + 1 : r->fields;
    } while (field != start);
    return NULL;
}

static enum rf_status read_field(struct rf_record_reader *r, const struct rf_field *field)
{
    static const enum rf_json_type types[] = {
        [RF_FIELD_TEXT] = RF_JSON_TEXT,       [RF_FIELD_CHARS] = RF_JSON_TEXT,
        [RF_FIELD_NUMBER] = RF_JSON_NUMBER,   [RF_FIELD_INDEX] = RF_JSON_NUMBER,
        [RF_FIELD_ENUM] = RF_JSON_TEXT,       [RF_FIELD_BY_NAME] = RF_JSON_OBJECT,
        [RF_FIELD_COUNTERS] = RF_JSON_OBJECT, [RF_FIELD_RECORD] = RF_JSON_OBJECT};
    static const char *const type_names[] = {
        [RF_JSON_TEXT] = "text", [RF_JSON_NUMBER] = "a number", [RF_JSON_OBJECT] = "an object"};
    const uint64_t bit = (uint64_t)1 << (field - r->fields);
    if (r->seen & bit)
        return RF_FAIL(r->err, RF_ERR_INPUT, "given twice");
    r->seen |= bit;
    if (r->json->type == RF_JSON_NULL || (r->json->type == RF_JSON_TEXT && !r->json->text.length))
        return RF_OK;
    r->given |= bit;
    if (r->json->type != types[field->type])
        return RF_FAIL(r->err, RF_ERR_INPUT, "must be %s", type_names[types[field->type]]);
    RF_TRY(read_value(r, field));
    return r->arena->exhausted ? RF_FAIL_NO_MEMORY(r->err) : RF_OK;
}

enum rf_status rf_record_read_member(struct rf_record_reader *r)
{
    const struct rf_field *field = find_field(r);
    if (!field && r->other)
        field = find_field(r = r->other);
    if (!field)
        return RF_OK;
    const enum rf_status status = read_field(r, field);
    if (status != RF_OK)
        rf_error_prefix(r->err, "%s", field->key);
    return status;
}

enum rf_status rf_record_check_given(const struct rf_record_reader *r)
{
    for (const struct rf_field *field = r->fields; field->key; field++)
        if (field->is_required && !(r->given >> (field - r->fields) & 1))
            return RF_FAIL(r->err, RF_ERR_INPUT, "%s: missing", field->key);
    return RF_OK;
}

enum rf_status rf_record_read(struct rf_record_reader *r)
{
    if (r->json->type != RF_JSON_OBJECT)
        return RF_FAIL(r->err, RF_ERR_INPUT, "must be an object");
    for (const int depth = r->json->depth; rf_json_next(r->json); rf_json_leave(r->json, depth))
        RF_TRY(rf_record_read_member(r));
    return rf_record_check_given(r);
}
// NOLINTEND(misc-no-recursion)
