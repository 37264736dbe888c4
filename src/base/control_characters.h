/* Text from files, names and arguments, kept from driving the terminal that shows it. */
#pragma once

#include "base/base.h"

/* The length of the well-formed UTF-8 character at `text`, or 0. */
size_t rf_character_bytes(const char *text);

/* Returns the bytes taken. A byte that starts no well-formed character is read as Latin-1. */
size_t rf_character_decode(const char *text, uint32_t *point);

/* The bytes of the control character that starts at `text`, or 0. Those beyond ASCII count too:
 * terminals obey them, and some reverse the text that follows. */
size_t rf_control_bytes(const char *text);

/* Puts a space in place of each control character. */
void rf_controls_blank(char *text);
