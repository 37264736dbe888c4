/* Files as people keep them: compressed, with a byte-order mark, as UTF-16, or in a Windows code
 * page. "-" is standard input. Every stream from here can seek.
 * Errors do not name the file: callers add that once, to everything that goes wrong with it. */
#pragma once

#include "base/base.h"

/* The file's text: rf_input_open_bytes, and then rf_input_decode. */
enum rf_status rf_input_open(const char *path, FILE **out, struct rf_error *err);

/* A real file, with gzip and zstd undone. The caller closes *out unless it is NULL, even after a
 * failure: of a cut or damaged file, it holds what came before the fault. */
enum rf_status rf_input_open_bytes(const char *path, FILE **out, struct rf_error *err);

/* The same, with nothing undone. */
enum rf_status rf_input_open_packed(const char *path, FILE **out, struct rf_error *err);

/* Replaces *stream by its text, as valid UTF-8 with no NULs. That has no descriptor, and SEEK_END
 * tells only its size before decoding. After a failure *stream is still open. */
enum rf_status rf_input_decode(FILE **stream, struct rf_error *err);

/* Closes *stream unless it is NULL. For RF_AUTO. */
void rf_input_close(FILE **stream);

/* Of compressed files and archives, whether or not they can be read; for FNM_EXTMATCH. */
#define RF_PACKED_ENDINGS                                                                        \
    "(.gz|.gzip|.zst|.zstd|.xz|.bz|.bz2|.bz3|.bzip2|.lz|.lz4|.lzma|.lzo|.z|.zz|.br|.sz|.snappy|" \
    ".zip|.7z|.rar|.tar|.tgz|.txz|.tbz|.tbz2|.tzst|.cpio)"

/* Whether it ends in .json, or in that and such endings, as .json.gz. */
bool rf_is_json_name(const char *name);

/* The next byte that is no white space, or EOF. Leaves the stream where it was. */
int rf_input_peek(FILE *stream);

/* Refuses a stream that is too long to be parsed as JSON. Leaves it where it was. */
enum rf_status rf_input_check_json_size(FILE *stream, struct rf_error *err);

/* A copy to free, or NULL, with bytes that are not UTF-8 read as Windows-1252, as a file's are. */
char *rf_utf8_repair(const char *text);

/* The character that such a byte is read as. */
unsigned rf_windows_point(unsigned char byte);
