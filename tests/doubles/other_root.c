/* Preloaded to look for a container's driver folder under DOUBLE_ROOT, where a test can put files.
 * The doubles' own searches are left alone. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int glob(const char *pattern, int flags, int (*errfunc)(const char *, int), glob_t *pglob)
{
    const char *root =
        strstr(pattern, "/usr/local/nvidia/") == pattern ? getenv("DOUBLE_ROOT") : "";
    char moved[8192];
    snprintf(moved, sizeof moved, "%s%s", root, pattern);
    return ((__typeof__(&glob))dlsym(RTLD_NEXT, "glob"))(moved, flags, errfunc, pglob);
}
