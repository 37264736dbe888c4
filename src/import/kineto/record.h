/* The members of one of a trace's objects: an event with its `args`, a card, or the job. */
#pragma once

#include "base/json_scanner.h"

enum rf_kineto_key {
    RF_KEY_PHASE,
    RF_KEY_CATEGORY,
    RF_KEY_NAME,
    RF_KEY_PID,
    RF_KEY_TID,
    RF_KEY_START,
    RF_KEY_DURATION,
    RF_KEY_ARGUMENTS,

    RF_KEY_ID,
    RF_KEY_MEMORY_BYTES,
    RF_KEY_COMPUTE_MAJOR,
    RF_KEY_COMPUTE_MINOR,
    RF_KEY_SMS,
    RF_KEY_RANK,
    RF_KEY_WORLD_SIZE,

    RF_KEY_CORRELATION, /* this and the rest are in `args` */
    RF_KEY_DEVICE,
    RF_KEY_GRID,
    RF_KEY_BLOCK,
    RF_KEY_REGISTERS,
    RF_KEY_SHARED_BYTES,
    RF_KEY_SEQUENCE,
    RF_KEY_FORWARD_THREAD,
    RF_KEY_SIZES,
    RF_KEY_TYPES,
    RF_KEY_STRIDES,
    RF_KEY_VALUES,
    RF_KEY_COLLECTIVE,
    RF_KEY_ELEMENTS_IN,
    RF_KEY_ELEMENTS_OUT,
    RF_KEY_SPLITS_IN,
    RF_KEY_SPLITS_OUT,
    RF_KEY_ELEMENT_TYPE,
    RF_KEY_GROUP_SIZE,
    RF_KEY_GROUP_NAME,
    RF_KEY_GROUP_RANKS,
    RF_KEY_COUNT,
};

enum { RF_LONGEST_KEY_BYTES = 31 };

/* Zeroed, it is empty. One serves for every object in turn. */
struct rf_kineto_record {
    uint64_t present; /* a bit for each key */
    bool
        is_spliced; /* it has a key twice, so it is the start of one event and the end of another */
    bool lacks_memory;
    double numbers[RF_KEY_COUNT];
    struct rf_json_text texts[RF_KEY_COUNT];
    uint64_t keys_by_length[RF_LONGEST_KEY_BYTES + 1];
};

/* The items of a list, as texts. A list within it is written without spaces, as "[[3],[4,5]]". */
struct rf_kineto_items {
    const char *next;
    const char *end;
};

/* Reads the rest of the object that the scanner has entered. */
void rf_kineto_record_read(struct rf_kineto_record *record, struct rf_json_scanner *json);

void rf_kineto_record_free(struct rf_kineto_record *record);

/* Whether an object whose first key starts here, after its quote, could be an event. */
bool rf_kineto_is_event_key(const char *text);

static inline bool rf_kineto_has(const struct rf_kineto_record *record, enum rf_kineto_key key)
{
    return record->present >> key & 1;
}

/* "" if it is missing. A number is as it was written. */
static inline const char *rf_kineto_text(const struct rf_kineto_record *record,
                                         enum rf_kineto_key key)
{
    return rf_kineto_has(record, key) ? record->texts[key].bytes : "";
}

/* A whole number up to 2^53, which may be in quotes; else unknown. */
double rf_kineto_count(const struct rf_kineto_record *record, enum rf_kineto_key key);

/* Microseconds as they were written, exactly. False unless they are a number within +-2^61 ns. */
bool rf_kineto_nanoseconds(const char *microseconds, int64_t *out);

struct rf_kineto_items rf_kineto_items(const struct rf_kineto_record *record,
                                       enum rf_kineto_key key);

/* "" after the last. */
const char *rf_kineto_next_item(struct rf_kineto_items *items);
