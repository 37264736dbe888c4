/* Files in TMPDIR that vanish when they are closed, for input that cannot be read where it is. */
#pragma once

#include "base/limits.h"

enum rf_status rf_temporary_file(FILE **out, struct rf_error *err);

/* For what can only be given a path. Both are private, and the caller removes them. */
enum rf_status rf_temporary_named_file(FILE **out, char path[PATH_MAX], struct rf_error *err);
enum rf_status rf_temporary_folder(char path[PATH_MAX], struct rf_error *err);

/* A converter takes what it can from `in` and writes to `out`. It lowers the two counts. */
struct rf_chunk {
    char *in;
    size_t in_bytes;
    char *out;
    size_t room;
};
typedef enum rf_status rf_converter(void *state, struct rf_chunk *chunk, struct rf_error *err);

/* Replaces *stream by a converted copy of its rest, whose size `limit` bounds. After a failure
 * *stream is still open, and if the copy was begun it holds what came before the fault. */
enum rf_status rf_temporary_copy(FILE **stream, rf_converter *convert, void *state,
                                 enum rf_limit limit, struct rf_error *err);
