/* Finds the format of a text file, and reads it. */
#ifndef RF_IMPORT_TEXT_FILE_H
#define RF_IMPORT_TEXT_FILE_H

#include <stdio.h>

#include "import/load.h"

/* From where the stream stands, which must be able to seek. *out is NULL if it is in no format that
 * rafter knows, and after a failure. */
enum rf_status rf_text_file_read(FILE *stream, struct rf_load_options options, struct rf_run **out,
                                 struct rf_error *err);

#endif
