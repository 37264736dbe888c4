/* Apart from plain_text.c, which the injected library links: that must never touch stderr. */
#include <limits.h>
#include <stdio.h>

#include "base/plain_text.h"

void rf_say(const char *format, ...)
{
    char line[2 * PATH_MAX];
    RF_FORMAT_ARGUMENTS(line, format);
    rf_controls_blank(line);
    fprintf(stderr, "%s\n", line);
}
