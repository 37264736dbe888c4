#pragma once

#include "base/temporary_file.h"

/* If *stream is gzip or zstd, replaces it by its content, as rf_temporary_copy does. All of it is
 * inflated and checked here, so that no reader can take a cut or damaged file for a short one. */
enum rf_status rf_decompress(FILE **stream, struct rf_error *err);
