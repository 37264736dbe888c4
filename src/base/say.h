/* Warnings and other messages, which go to whoever made the request that this thread is running. */
#pragma once

#include "base/base.h"

struct rf_listener {
    void (*hear)(void *user, const char *line); /* NULL for standard error */
    void *user;
};

extern _Thread_local struct rf_listener rf_listener;

/* One line, free of control characters. Every message goes this way. */
void rf_say(const char *format, ...) RF_PRINTF(1, 2);
