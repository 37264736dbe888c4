/* Maps a record to a JSON object through the table of its fields, so that saving and loading
 * cannot drift apart. Unknown and empty fields are left out; unknown keys are ignored. */
#pragma once

#include "base/json_scanner.h"
#include "base/json_writer.h"
#include "run/records.h"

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
