#include "base/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/safe_dlopen.h"

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *bytes, int *status);

/* Opened, not linked, so that rafter needs only libc. A copy that is loaded already is reused. */
static void find_demangler(void)
{
    void *library = rf_open_by_name("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&cxa_demangle, &address, sizeof address);
}

char *rf_demangle(const char *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* A kernel called "f" would otherwise become "float". */
    if (strncmp(symbol, "_Z", 2) != 0)
        return strdup(symbol);
    pthread_once(&once, find_demangler);
    int status;
    char *name = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    return name ? name : strdup(symbol);
}
