#pragma once

#include "base/temporary_file.h"

/* If *stream is gzip or zstd, replaces it by its content, as rf_temporary_copy does. All of it is
 * inflated and checked here, so that no reader can take a cut or damaged file for a short one. */
enum rf_status rf_decompress(FILE **stream, struct rf_error *err);

/* A stream of what `packed` holds, which is inflated as it is read and cannot seek. It ends early
 * at a fault, and sets *fault, which must last as long. If `packed` is not compressed, *out is
 * NULL. Closing it leaves `packed` open. */
enum rf_status rf_inflating_open(FILE *packed, struct rf_error *fault, FILE **out,
                                 struct rf_error *err);
