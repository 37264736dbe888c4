/* Files built into the program by cmake/Embed.cmake. */
#pragma once

struct rf_embedded {
    const char *name; /* without folder or extension; NULL ends a list */
    const char *begin;
    const char *end;
};
