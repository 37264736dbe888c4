/* The user's text, made to fit and made harmless. */
#pragma once

#include "base/control_characters.h"

enum { RF_SHOWN_BYTES = 512 };

/* As struct rf_phrase, with room for a table's cell. */
struct rf_shown {
    char text[RF_SHOWN_BYTES];
};

/* Fits a kernel's name into so many characters by dropping what says least about it: its return
 * type and parameters, then casts and lambdas, namespaces, and the innermost or last template
 * arguments. A generic launcher keeps the argument that names its work. */
struct rf_shown rf_name_shorten(const char *name, size_t most_characters);

/* The same for an operator with its shapes. It goes without what many names begin with, and then
 * without whole shapes. */
struct rf_shown rf_operator_shorten(const char *label, size_t most_characters);

/* In terminal columns. */
size_t rf_text_width(const char *text, size_t bytes);

/* Cuts it to so many columns, "..." included. */
void rf_text_cut(char *text, size_t width);

/* With "?" for control characters. */
void rf_write_plain(FILE *out, const char *text, size_t bytes);

/* With a space for control characters. `escapes` has what stands for an ASCII byte, or NULL. */
void rf_write_escaped(FILE *out, const char *text, const char *const escapes[128]);

/* COLUMNS, or else the terminal's; unlimited for a file or a pipe. */
size_t rf_terminal_width(FILE *out);
