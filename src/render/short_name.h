#pragma once

#include <stddef.h>

/* Fits a kernel's name into so many characters by dropping what says least about it: its return
 * type, then its parameters, its namespaces, its innermost template arguments, and last its end. */
void rf_name_shorten(const char *name, size_t most_characters, char *out, size_t size);
