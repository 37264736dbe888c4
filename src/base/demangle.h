#pragma once

/* A C++ symbol as its source has it; any other name, or any name without libstdc++, as it is.
 * The caller frees it. NULL when memory is exhausted. */
char *rf_demangle(const char *symbol);
