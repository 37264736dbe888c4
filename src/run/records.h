/* Tables of a run's lists and of their records' fields. Blank records, copies and the run file all
 * follow from them. The injected library links them, so they lead to no reader or writer. */
#pragma once

#include "run/run.h"

enum rf_field_type {
    RF_FIELD_TEXT,     /* const char *, owned by the arena */
    RF_FIELD_CHARS,    /* char[bytes] */
    RF_FIELD_NUMBER,   /* double, not negative */
    RF_FIELD_INDEX,    /* int; -1 for none */
    RF_FIELD_ENUM,     /* an int-sized enum of `name_count` names; -1 for none */
    RF_FIELD_BY_NAME,  /* double[name_count], as an object keyed by the names */
    RF_FIELD_COUNTERS, /* struct rf_counters */
    RF_FIELD_RECORD,   /* a nested struct */
};

struct rf_field {
    const char *key; /* NULL ends a table */
    enum rf_field_type type;
    bool is_required; /* in a file; it is 0 in a blank record, whose maker must set it */
    bool is_open;     /* of an enum that will grow: a name that it lacks reads as its first */
    size_t offset;
    size_t bytes;
    int name_count;
    const char *(*name_of)(int value);
    const struct rf_field *fields;
};

/* In the order of a run file. Scopes come before the kernels, whose older keys they replace. */
enum rf_list_name {
    RF_DEVICES,
    RF_PROCESSES,
    RF_MEASUREMENTS,
    RF_SCOPES,
    RF_KERNELS,
    RF_SCOPE_TIMES,
    RF_SLICES,
    RF_SAMPLES,
    RF_GAPS,
    RF_COLLECTIVES,
    RF_LIST_COUNT,
};

struct rf_run_list {
    const char *key;
    const struct rf_field *fields;
    size_t items_offset;
    size_t count_offset;
    size_t item_bytes;
    const char *(*fault)(const struct rf_run *run, size_t i);
    bool is_required;
};

extern const struct rf_run_list rf_run_lists[RF_LIST_COUNT];
extern const struct rf_field rf_run_fields[];
extern const struct rf_field rf_versions_fields[];

/* Mends the records' references to a list whose items have gone to `positions`. */
#define RF_FOLLOW(list, count, member, positions) \
    RF_EACH (item, list, count)                   \
    item->member = item->member < 0 ? -1 : (positions)[item->member]

/* Appends the bytes of `original`, or with NULL a blank record. A kernel's id is its position. */
void *rf_run_add(struct rf_run *run, enum rf_list_name name, const void *original);
