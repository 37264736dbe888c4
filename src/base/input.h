/* Text files as people save them: with a byte-order mark, as UTF-16, or in a Windows code page. */
#ifndef RF_BASE_INPUT_H
#define RF_BASE_INPUT_H

#include <jansson.h>
#include <stdio.h>

#include "base/base.h"

/* A stream of the file's text without its mark, UTF-16 turned into UTF-8. "-" is standard input.
 * It can seek: what comes through a pipe is kept in a temporary file.
 * Errors do not name the file: callers add that once, to everything that goes wrong with it. */
enum rf_status rf_input_open(const char *path, FILE **out, struct rf_error *err);

/* An empty file in TMPDIR that vanishes when it is closed. */
enum rf_status rf_temporary_file(FILE **out, struct rf_error *err);

/* The next byte that is no white space, or EOF. Leaves the stream where it was. */
int rf_input_peek(FILE *stream);

/* The caller owns *out. */
enum rf_status rf_input_json(FILE *stream, json_t **out, struct rf_error *err);

/* Copies `text`, reading bytes that are not UTF-8 as Latin-1. `out` needs twice the room. */
void rf_utf8_repair(const char *text, char *out);

#endif
