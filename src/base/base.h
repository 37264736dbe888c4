/* What every file has: standard C's common headers, errors, unknown numbers and short texts. */
#pragma once

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rafter/error.h"

#define RF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RF_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* A loop in which `item` points to each of the items in turn. */
#define RF_EACH(item, items, count)                                                            \
    for (__typeof__ (&*(items))(item) = (items); (size_t)((item) - (items)) < (size_t)(count); \
         (item)++)

/* -1, 0 or 1, as qsort wants for an ascending order. */
#define RF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Before a variable: calls release(&variable) when its block ends, however it ends. */
#define RF_AUTO(release) __attribute__((cleanup(release)))

/* An unknown number is NaN. It spreads through arithmetic, and so is never mistaken for zero. */
#define RF_UNKNOWN ((double)NAN)

static inline bool rf_is_known(double value)
{
    return !isnan(value);
}

static inline double rf_known_or(double value, double fallback)
{
    return rf_is_known(value) ? value : fallback;
}

/* Unknown, not infinite, when the divisor is zero. */
static inline double rf_ratio(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : RF_UNKNOWN;
}

static inline double rf_percent(double part, double whole)
{
    return 100 * rf_ratio(part, whole);
}

/* Returns a failing status to the caller. */
#define RF_TRY(call)                                \
    do {                                            \
        const enum rf_status tried_status = (call); \
        if (tried_status != RF_OK)                  \
            return tried_status;                    \
    } while (0)

/* What went wrong, for whatever must act on it. Runs keep it, and no verdict reads a message. */
enum rf_failure {
    RF_NO_FAILURE = -1,
    RF_FAILURE_OTHER, /* a call failed, the worker died, or a newer rafter wrote the code */
    RF_FAILURE_WRONG_RESULT,
    RF_FAILURE_TF32_ONLY,       /* the library has no FP32 kernel that is more precise */
    RF_FAILURE_IMPOSSIBLE_RATE, /* the timing or the card's profile is wrong */
    RF_FAILURE_HANG,
    RF_FAILURE_INTERRUPTED,
    RF_FAILURE_BUSY,        /* another process holds the card, or its memory */
    RF_FAILURE_UNSUPPORTED, /* this build does not suit the card or its driver */
    RF_FAILURE_HOST_MEMORY,
    RF_FAILURE_COUNT,
};

/* The code becomes RF_FAILURE_OTHER. */
void rf_error_set(struct rf_error *err, const char *format, ...) RF_PRINTF(2, 3);

/* Puts "CONTEXT: " before the message. */
void rf_error_prefix(struct rf_error *err, const char *format, ...) RF_PRINTF(2, 3);

/* Macros, so that static analysis sees which status comes back. */
#define RF_FAIL(err, status, ...) (rf_error_set(err, __VA_ARGS__), (status))
#define RF_FAIL_AS(err, status, code, ...) \
    (rf_error_set(err, __VA_ARGS__), (err)->failure_code = (code), (status))
#define RF_FAIL_NO_MEMORY(err) \
    RF_FAIL_AS(err, RF_ERR_SYSTEM, RF_FAILURE_HOST_MEMORY, "out of host memory")
#define RF_NEED_MEMORY(pointer, err) RF_TRY((pointer) ? RF_OK : RF_FAIL_NO_MEMORY(err))

/* snprintf for text that may be cut short; the cut never splits a UTF-8 character. */
void rf_format(char *buffer, size_t size, const char *format, ...) RF_PRINTF(3, 4);

void rf_format_list(char *buffer, size_t size, const char *format, va_list arguments)
    RF_PRINTF(3, 0);

/* The same into an array, from the calling function's own format and the arguments after it. */
#define RF_FORMAT_ARGUMENTS(array, format)                       \
    do {                                                         \
        va_list arguments;                                       \
        va_start(arguments, format);                             \
        rf_format_list(array, sizeof(array), format, arguments); \
        va_end(arguments);                                       \
    } while (0)

/* A short text that can be returned, and used within the expression that made it. */
struct rf_phrase {
    char text[256];
};

struct rf_phrase rf_phrase(const char *format, ...) RF_PRINTF(1, 2);

/* Adds `item` to the list in `buffer`, after `separator` unless it is the first. */
void rf_append(char *buffer, size_t size, const char *separator, const char *item);

/* Those two for an array of char. With a pointer, whose size would be wrong, they do not compile.
 */
#define RF_ARRAY_BYTES(array) _Generic(&(array), char(*)[] : sizeof(array))
#define RF_FORMAT(array, ...) rf_format(array, RF_ARRAY_BYTES(array), __VA_ARGS__)
#define RF_COPY(array, text) RF_FORMAT(array, "%s", text)
#define RF_APPEND(array, ...) rf_append(array, RF_ARRAY_BYTES(array), __VA_ARGS__)

/* The position of `name` in `names`, ignoring case, or -1. */
int rf_name_index(const char *const *names, size_t count, const char *name);

/* A monotonic clock. */
double rf_now_s(void);

/* The calendar's clock, which processes on different hosts share. */
double rf_unix_s(void);
