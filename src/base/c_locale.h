/* Numbers are read and written, and letters compared, in the same way whatever locale the program
 * has chosen. Every public function and every thread that needs that starts with RF_IN_C_LOCALE. */
#pragma once

#include <locale.h>

static inline void rf_locale_restore(const locale_t *before)
{
    uselocale(*before);
}

/* For this thread, until the block ends. glibc's C locale is static: it cannot fail or leak. */
#define RF_IN_C_LOCALE                                                                  \
    __attribute__((cleanup(rf_locale_restore), unused)) const locale_t callers_locale = \
        uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))
