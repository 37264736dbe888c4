/* Maps a struct to a JSON object through one table of its fields, so that saving and loading
 * cannot drift apart. Unknown and empty fields are left out; unknown keys are ignored. */
#ifndef RF_RUN_FIELDS_H
#define RF_RUN_FIELDS_H

#include <jansson.h>

#include "base/arena.h"

enum rf_field_type {
    RF_FIELD_TEXT,     /* const char *, owned by the arena */
    RF_FIELD_CHARS,    /* char[size] */
    RF_FIELD_NUMBER,   /* double, not negative */
    RF_FIELD_INDEX,    /* int; -1 for none */
    RF_FIELD_ENUM,     /* an int-sized enum of `size` names; -1 for none */
    RF_FIELD_BY_NAME,  /* double[size], as an object keyed by the names */
    RF_FIELD_COUNTERS, /* struct rf_counters */
    RF_FIELD_RECORD,   /* a nested struct */
};

struct rf_field {
    const char *key; /* NULL ends a table */
    enum rf_field_type type;
    bool is_required;
    bool is_open; /* of an enum that will grow: a name that it lacks reads as its first */
    size_t offset;
    size_t size;
    const char *(*name_of)(int value);
    const struct rf_field *fields;
};

/* NULL when memory is exhausted. */
json_t *rf_record_to_json(const struct rf_field *fields, const void *record);

/* Fields that the object lacks keep their values. */
enum rf_status rf_record_from_json(const struct rf_field *fields, json_t *object, void *record,
                                   struct rf_arena *arena, struct rf_error *err);

#endif
