/* The man page, made from the command tables. */
#ifndef RF_CLI_MANUAL_H
#define RF_CLI_MANUAL_H

#include "api/command.h"

/* A writer for rf_output_write. `commands` is an array of pointers to them, which a NULL ends. */
enum rf_status rf_manual_write(FILE *out, const void *commands, struct rf_error *err);

#endif
