/* Preloaded to look for absolute patterns under DOUBLE_ROOT, where a test can put files. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int glob(const char *pattern, int flags, int (*errfunc)(const char *, int), glob_t *pglob)
{
    char moved[8192];
    snprintf(moved, sizeof moved, "%s%s", getenv("DOUBLE_ROOT"), pattern);
    return ((__typeof__(&glob))dlsym(RTLD_NEXT, "glob"))(moved, flags, errfunc, pglob);
}
