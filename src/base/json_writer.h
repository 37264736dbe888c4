/* Writes JSON as it goes: as a tree of a library's values, a row takes twenty times its size. */
#pragma once

#include "base/base.h"

/* An object or an array. None of it is written until it has a member, or is closed. */
struct rf_json_writer {
    FILE *out;
    const char *brackets; /* "{}" or "[]" */
    int indent;           /* of its members, a line each; with 0 they share one line */
    struct rf_json_writer *parent;
    const char *key; /* in its parent */
    bool has_members;
};

/* In all of these, `key` is NULL for a member of an array. */
struct rf_json_writer rf_json_open(struct rf_json_writer *parent, const char *key,
                                   const char *brackets);
void rf_json_close(struct rf_json_writer *writer);

/* The caller then writes the value. */
void rf_json_begin_member(struct rf_json_writer *writer, const char *key);

/* Text that is not UTF-8, as an argument or a host's name may be, is mended as rf_utf8_repair does.
 */
void rf_json_add_text(struct rf_json_writer *writer, const char *key, const char *text);

/* Leaves out one that is unknown or infinite. */
void rf_json_add_number(struct rf_json_writer *writer, const char *key, double number);

/* As 12, 0.1 or 2.5e-6. Fifteen digits print 0.1 as 0.1, and are more than any measurement has. */
void rf_write_exact(FILE *out, double number);
