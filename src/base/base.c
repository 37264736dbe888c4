#include "base/base.h"

#include <strings.h>
#include <time.h>

#include "base/control_characters.h"

void rf_format_list(char *buffer, size_t size, const char *format, va_list arguments)
{
    const int wanted = vsnprintf(buffer, size, format, arguments);
    if (wanted < 0 || (size_t)wanted < size)
        return;
    size_t end = size - 1;
    while (end > 0 && ((unsigned char)buffer[end - 1] & 0xC0) == 0x80)
        end--;
    if (end > 0 && (unsigned char)buffer[end - 1] >= 0xC0)
        buffer[end - 1] = '\0';
}

void rf_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rf_format_list(buffer, size, format, arguments);
    va_end(arguments);
}

struct rf_phrase rf_phrase(const char *format, ...)
{
    struct rf_phrase phrase;
    RF_FORMAT_ARGUMENTS(phrase.text, format);
    return phrase;
}

void rf_append(char *buffer, size_t size, const char *separator, const char *item)
{
    const size_t used = strlen(buffer);
    rf_format(buffer + used, size - used, "%s%s", used > 0 ? separator : "", item);
}

_Static_assert(sizeof(struct rf_error) == 516 && offsetof(struct rf_error, vendor_code) == 512,
               "programs that were built for an older library allocate it");

void rf_error_set(struct rf_error *err, const char *format, ...)
{
    struct rf_error fresh = {0}; /* an argument may be the old message */
    RF_FORMAT_ARGUMENTS(fresh.message, format);
    /* Messages quote files and arguments, which must not break the line or drive the terminal. */
    rf_controls_blank(fresh.message);
    *err = fresh;
}

void rf_error_prefix(struct rf_error *err, const char *format, ...)
{
    char context[sizeof err->message];
    RF_FORMAT_ARGUMENTS(context, format);
    const struct rf_error old = *err;
    rf_error_set(err, "%s: %s", context, old.message);
    err->failure_code = old.failure_code;
    err->vendor_code = old.vendor_code;
}

int rf_name_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(names[i], name) == 0)
            return (int)i;
    return -1;
}

static double read_clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double rf_now_s(void)
{
    return read_clock_s(CLOCK_MONOTONIC);
}

double rf_unix_s(void)
{
    return read_clock_s(CLOCK_REALTIME);
}
