#include "base/safe_dlopen.h"

#include <dlfcn.h>
#include <unistd.h>

#include "base/base.h"

/* Whether the loader would meet the file through an empty entry before it meets any other copy. */
static bool would_come_from_here(const char *file)
{
    const char *rest = getenv("LD_LIBRARY_PATH");
    if (!rest || !*rest || access(file, F_OK) != 0)
        return false;
    for (;; rest++) {
        const size_t length = strcspn(rest, ":;");
        char path[PATH_MAX];
        RF_FORMAT(path, "%.*s/%s", (int)length, rest, file);
        if (length == 0)
            return true;
        rest += length;
        if (!*rest || access(path, F_OK) == 0)
            return false;
    }
}

void *rf_open_by_name(const char *file, int flags)
{
    return dlopen(file, would_come_from_here(file) ? flags | RTLD_NOLOAD : flags);
}
