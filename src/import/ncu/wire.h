/* Protobuf messages that are read where they lie in a file. What is not asked for is never read,
 * and no length that the file gives is allocated before it is known to fit. */
#pragma once

#include "base/base.h"

struct rf_wire_file {
    FILE *stream;
    uint64_t window_start;
    size_t window_bytes;
    unsigned char window[16 << 10];
};

/* A stretch of the file, which shrinks from the front as it is read. */
struct rf_wire {
    struct rf_wire_file *file;
    uint64_t at;
    uint64_t end;
    bool is_damaged; /* something in it was malformed, or ran past its end */
};

enum rf_wire_type { RF_WIRE_VARINT, RF_WIRE_FIXED64, RF_WIRE_BYTES, RF_WIRE_FIXED32 = 5 };

struct rf_wire_field {
    uint64_t number;
    enum rf_wire_type type;
    uint64_t value;         /* a varint, or the bits of a fixed number */
    struct rf_wire content; /* of a text or a message; else empty */
};

/* From the stream's position to its end. */
struct rf_wire rf_wire_open(struct rf_wire_file *file, FILE *stream);

/* False at the end of the message, or where it is damaged. */
bool rf_wire_next(struct rf_wire *message, struct rf_wire_field *field);

#define RF_EACH_FIELD(field, message) \
    for (struct rf_wire_field(field); rf_wire_next(message, &(field));)

/* The last field of that number; one that is missing is zero, and empty. */
struct rf_wire_field rf_wire_find(struct rf_wire message, uint64_t number);

/* Takes the next bytes. If fewer are left it takes those, and `from` is damaged. */
struct rf_wire rf_wire_take(struct rf_wire *from, uint64_t bytes);

/* The same, for bytes that follow their count as a little-endian number of 32 bits. */
struct rf_wire rf_wire_take_counted(struct rf_wire *from);

static inline uint64_t rf_wire_left(struct rf_wire wire)
{
    return wire.end - wire.at;
}

/* Copies as much as fits, and ends it with a NUL. */
void rf_wire_copy(struct rf_wire text, char *out, size_t room);

/* Its start, as valid UTF-8. */
struct rf_phrase rf_wire_phrase(struct rf_wire text);
