/* What the program's files share. All that it knows of commands comes from rafter/request.h. */
#pragma once

#include "base/base.h"
#include "rafter/request.h"

/* lookup.c: the command that the first one or two of the words name, or NULL. *words moves past
 * them. */
const struct rf_command_info *rf_command_typed(char ***words);

/* What follows the name of `parent` in the command's, or with NULL all of a one-word name; or NULL.
 */
const char *rf_command_word(const struct rf_command_info *command,
                            const struct rf_command_info *parent);

/* The library's, and then --help. NULL past the last. */
const struct rf_option_info *rf_typed_option_at(const struct rf_command_info *command,
                                                size_t index);

/* The option that the word names before any "=", if it takes a value. */
const struct rf_option_info *rf_valued_option(const struct rf_command_info *command,
                                              const char *word);

/* The rest are writers for rf_output_write. help.c: of a command, or with NULL of them all. */
enum rf_status rf_help_write(FILE *out, const void *command, struct rf_error *err);
enum rf_status rf_version_write(FILE *out, const void *nothing, struct rf_error *err);

/* manual.c */
enum rf_status rf_manual_write(FILE *out, const void *nothing, struct rf_error *err);

/* complete.c: `rafter --complete WORD...`, which the scripts in packaging/completion ask what may
 * come next. The last word, perhaps empty, is being completed. Each line is one of these, with tabs
 * between its fields:
 *     word TEXT DESCRIPTION    a replacement for the whole of the last word
 *     files KEPT               file names fit too, after the word's first KEPT characters
 *     command N                another program's command line starts at word N, from 0 */
enum rf_status rf_completions_write(FILE *out, const void *words, struct rf_error *err);

/* Whether this build has the command in name only. */
#define RF_IS_ABSENT(command) (!RAFTER_CUDA_VERSION[0] && (command)->uses_a_card)
