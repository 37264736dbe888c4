/* Output that either arrives whole or leaves an earlier file as it was. */
#pragma once

#include "base/base.h"

typedef enum rf_status (*rf_writer)(FILE *out, const void *subject, struct rf_error *err);

/* Writes to a temporary file, gives it the earlier file's permissions, and renames it to `path`. A
 * stream is written in place. */
enum rf_status rf_output_write(const char *path, rf_writer writer, const void *subject,
                               struct rf_error *err);

/* Finds an unwritable path before a long measurement, and changes nothing. */
enum rf_status rf_output_check(const char *path, struct rf_error *err);

/* Standard output (NULL or "-"), an open descriptor such as /dev/fd/3, a pipe or a device. */
bool rf_output_is_stream(const char *path);

/* By any of its names. */
bool rf_output_is_stdout(const char *path);

/* Where a chain of symbolic links ends. That need not exist yet. False, with errno, if it has no
 * end. */
bool rf_output_target(const char *path, char out[PATH_MAX]);

/* Whether two names lead to one regular file, or will once it is made. */
bool rf_outputs_are_one_file(const char *a, const char *b);
