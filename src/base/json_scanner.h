/* Reads JSON a value at a time, so that a file of any size needs no more memory than its longest
 * text. A tree of it would take ten times the file, and most of a large report's time. */
#pragma once

#include "base/base.h"

enum rf_json_type {
    RF_JSON_NULL,
    RF_JSON_FLAG,
    RF_JSON_NUMBER,
    RF_JSON_TEXT,
    RF_JSON_LIST,
    RF_JSON_OBJECT,
};

enum { RF_JSON_MOST_DEPTH = 2048 };

/* Well-formed UTF-8 with no NUL but the one that ends it. */
struct rf_json_text {
    char *bytes;
    size_t length;
    size_t capacity;
};

/* Start with `in` set and the rest zeroed. */
struct rf_json_scanner {
    FILE *in;
    enum rf_json_type type;  /* of the value that was read last */
    struct rf_json_text key; /* if that is in an object */
    struct rf_json_text text;
    double number; /* 0 or 1 for a flag */
    int depth;     /* the lists and objects that are open, that value among them */
    const char *damage;

    bool follows_value;
    char closers[RF_JSON_MOST_DEPTH];
    size_t newlines, line_offset, buffer_offset, at, end;
    char buffer[1 << 14];
};

/* Reads the next value, and enters it if it is a list or an object. False once it has left the
 * list or object that it was in, and ever after damage. */
bool rf_json_next(struct rf_json_scanner *scanner);

/* Passes over what is left of the lists and objects that are deeper than `depth`. */
void rf_json_leave(struct rf_json_scanner *scanner, int depth);

/* Frees the scanner's memory. Fails if it met damage, or if anything follows a whole document. */
enum rf_status rf_json_finish(struct rf_json_scanner *scanner, struct rf_error *err);
