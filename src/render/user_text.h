/* The user's text on a terminal, and in markup. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/plain_text.h"

/* In terminal columns. */
size_t rf_text_width(const char *text, size_t bytes);

/* Cuts it to so many columns, "..." included. */
void rf_text_cut(char *text, size_t width);

/* With "?" for control characters. */
void rf_write_plain(FILE *out, const char *text, size_t bytes);

/* For an element's content or a quoted attribute, in HTML or XML. */
void rf_write_markup(FILE *out, const char *text);

/* COLUMNS, or else the terminal's; unlimited for a file or a pipe. */
size_t rf_terminal_width(FILE *out);
