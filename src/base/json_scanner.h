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

enum { RF_JSON_MOST_DEPTH = 2048, RF_JSON_BUFFER_BYTES = 64 << 10 };

/* Well-formed UTF-8 with no NUL but the one that ends it. */
struct rf_json_text {
    char *bytes;
    size_t length;
    size_t capacity;
};

/* Each is false without memory. The first makes room for as many more bytes, and a NUL. */
bool rf_json_text_reserve(struct rf_json_text *text, size_t count);
bool rf_json_text_append(struct rf_json_text *text, const char *bytes, size_t count);

/* Where a scanner is, in bytes from its start. */
struct rf_json_place {
    size_t offset;
    int depth;
    char closer;
    bool follows_value;
};

/* Start with `in` set and the rest zeroed. */
struct rf_json_scanner {
    FILE *in;
    enum rf_json_type type;   /* of the value that was read last */
    struct rf_json_text key;  /* if that is in an object */
    struct rf_json_text text; /* a number's too, as it was written */
    double number;            /* 0 or 1 for a flag */
    int depth;                /* the lists and objects that are open, that value among them */
    const char *damage;
    bool forgives; /* what printf makes of JSON: stray commas, quotes, backslashes and bytes */

    struct rf_json_place mark;
    size_t reread_bytes;
    bool follows_value;
    char closers[RF_JSON_MOST_DEPTH];
    size_t newlines, line_offset, buffer_offset, at, end;
    char buffer[RF_JSON_BUFFER_BYTES + 64]; /* a NUL at `end` stops every loop */
};

/* Reads the next value, and enters it if it is a list or an object. False once it has left the
 * list or object that it was in, and ever after damage. */
bool rf_json_next(struct rf_json_scanner *scanner);

/* Passes over what is left of the lists and objects that are deeper than `depth`. */
void rf_json_leave(struct rf_json_scanner *scanner, int depth);

/* The damage of a file that is cut short. */
extern const char rf_json_ends_too_soon[];

/* Remembers this place, for rf_json_go_back. */
void rf_json_mark(struct rf_json_scanner *scanner);

/* Returns to the mark, and forgets the damage. False if that is too far back, or if so much has
 * been read again that time would grow faster than the file. */
bool rf_json_go_back(struct rf_json_scanner *scanner);

/* Tells whether a key or a list's item starts at `text`, which is not the whole rest of the file.
 * If so it gives the closing brackets of what is open there, outermost first; if not, NULL. */
typedef const char *rf_json_landmark(const char *text, void *user);

/* Passes over the start of the next key or item, and on to a landmark. False if there is none. */
bool rf_json_resume(struct rf_json_scanner *scanner, rf_json_landmark *landmark, void *user);

/* Frees the scanner's memory. Fails if it met damage, or if anything follows a whole document. */
enum rf_status rf_json_finish(struct rf_json_scanner *scanner, struct rf_error *err);
