/* Apart from control_characters.c, which the injected library links: that must never touch stderr.
 */
#include "base/say.h"

#include "base/control_characters.h"

_Thread_local struct rf_listener rf_listener;

void rf_say(const char *format, ...)
{
    char line[2 * PATH_MAX];
    RF_FORMAT_ARGUMENTS(line, format);
    rf_controls_blank(line);
    if (rf_listener.hear)
        rf_listener.hear(rf_listener.user, line);
    else
        fprintf(stderr, "%s\n", line);
}
