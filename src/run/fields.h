/* Maps a struct to a JSON object through one table of its fields, so that saving and loading
 * cannot drift apart. Unknown and empty fields are left out; unknown keys are ignored. */
#pragma once

#include "base/arena.h"
#include "base/json_scanner.h"
#include "base/json_writer.h"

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

/* Adds the fields to an object. */
void rf_record_write(struct rf_json_writer *object, const struct rf_field *fields,
                     const void *record);

/* Of one record, whose table has at most 64 fields. Fields that are not given keep their values. */
struct rf_record_reader {
    struct rf_json_scanner *json;
    struct rf_arena *arena;
    struct rf_error *err;
    const struct rf_field *fields;
    void *record;
    struct rf_record_reader *other; /* takes the keys that `fields` lacks; may be NULL */
    uint64_t seen;                  /* bits of fields; the rest start as 0 too */
    uint64_t given;
    const struct rf_field *last;
};

/* Reads the object that the scanner has just entered. */
enum rf_status rf_record_read(struct rf_record_reader *reader);

/* Or in parts: each member, and then a check that none is missing. */
enum rf_status rf_record_read_member(struct rf_record_reader *reader);
enum rf_status rf_record_check_given(const struct rf_record_reader *reader);
