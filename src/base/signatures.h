/* What a file's first bytes say that it is. */
#pragma once

#include "base/base.h"

struct rf_head {
    size_t count;
    char bytes[4096];
};

struct rf_signature {
    size_t offset;
    const char *magic;
    size_t bytes;
};

/* The members of a signature, from a string literal that may hold NULs. */
#define RF_MAGIC(offset, literal) offset, literal, sizeof(literal) - 1

/* The next bytes of a stream, which stays where it was. */
struct rf_head rf_head_of(FILE *stream);
bool rf_head_has(const struct rf_head *head, struct rf_signature signature);

/* Fails for an archive, a workbook and the like, saying what it is and what to do. */
enum rf_status rf_refuse_binary(const struct rf_head *head, struct rf_error *err);
