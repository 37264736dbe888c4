/* Files built into the program by cmake/Embed.cmake. */
#ifndef RF_BASE_EMBEDDED_H
#define RF_BASE_EMBEDDED_H

struct rf_embedded {
    const char *name; /* without folder or extension; NULL ends a list */
    const char *begin;
    const char *end;
};

#endif
