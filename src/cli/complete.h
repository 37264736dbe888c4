/* `rafter --complete WORD...`, which the scripts in packaging/completion ask what may come next. */
#ifndef RF_CLI_COMPLETE_H
#define RF_CLI_COMPLETE_H

#include "api/command.h"

struct rf_typed_line {
    const struct rf_command *const *commands; /* a NULL ends them */
    char **words; /* those after `rafter`; the last, perhaps empty, is being completed */
    int count;
};

/* A writer for rf_output_write. Each line is one of these, with tabs between its fields:
 *     word TEXT DESCRIPTION    a replacement for the whole of the last word
 *     files KEPT               file names fit too, after the word's first KEPT characters
 *     command N                another program's command line starts at word N, from 0 */
enum rf_status rf_completions_write(FILE *out, const void *line, struct rf_error *err);

#endif
