/* Failures on request, contract violations, and the way to the real libraries. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim.h"

static _Atomic bool has_faulted;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int sim_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void sim_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

void sim_violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("CONTRACT VIOLATION: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void sim_log(const char *format, ...)
{
    const char *path = sim_setting("LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    fputc('\n', log);
    va_end(arguments);
    fclose(log);
}

void *sim_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    SIM_REQUIRE(memory, "the doubles ran out of memory");
    /* Faulting in a copy's buffers page by page costs more than the copy. */
    const size_t huge_bytes = 2 << 20;
    const size_t skipped = -(uintptr_t)memory % huge_bytes;
    if (bytes >= 2 * huge_bytes)
        madvise((char *)memory + skipped, (bytes - skipped) / huge_bytes * huge_bytes,
                MADV_HUGEPAGE);
    return memory;
}

void *sim_real(const char *library, const char *function)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *address = handle ? dlsym(handle, function) : NULL;
    SIM_REQUIRE(address, "cannot forward %s: %s", function, dlerror());
    return address;
}

/* A call and its innermost callers in the program, so that uses of one wrapper count apart. */
static void name_site(const char *call, char *site, size_t size)
{
    enum { CALLERS = 3 };
    void *frames[12];
    const int depth = backtrace(frames, COUNT(frames));
    size_t length = (size_t)snprintf(site, size, "%s", call);
    for (int i = 0, callers = 0; i < depth && callers < CALLERS; i++) {
        Dl_info info;
        if (!dladdr(frames[i], &info) || strstr(info.dli_fname, ".so"))
            continue;
        length += (size_t)snprintf(site + length, size - length, "@%tx",
                                   (char *)frames[i] - (char *)info.dli_fbase);
        callers++;
    }
}

static void log_site_once(const char *site)
{
    static char seen[1 << 16];
    SIM_LOCKED();
    char line[136];
    snprintf(line, sizeof line, "<%s>", site);
    const size_t used = strlen(seen);
    if (strstr(seen, line))
        return;
    snprintf(seen + used, sizeof seen - used, "%s", line);
    sim_log("site %s", site);
}

void sim_hang(void)
{
    for (;;)
        pause();
}

static int carry_out(const char *action, int usual)
{
    has_faulted = true;
    sim_log("injected");
    if (strcmp(action, "stall") == 0)
        return (int)sleep(8);
    if (strcmp(action, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(action, "interrupt") == 0)
        kill(getppid(), SIGINT);
    if (strcmp(action, "hang") == 0 || strcmp(action, "interrupt") == 0)
        sim_hang();
    return *action ? (int)strtol(action, NULL, 10) : usual;
}

int sim_fault(const char *call, int usual)
{
    const char *wanted = sim_setting("FAIL");
    char site[128] = "";
    const size_t length = wanted ? strlen(call) : 0;
    if (sim_setting("LOG_SITES") ||
        (wanted && strncmp(wanted, call, length) == 0 && wanted[length] == '@'))
        name_site(call, site, sizeof site);
    if (sim_setting("LOG_SITES"))
        log_site_once(site);
    if (!wanted || (strcmp(wanted, call) != 0 && strcmp(wanted, site) != 0))
        return 0;

    const char *action = sim_setting("FAIL_WITH");
    return carry_out(action ? action : "", usual);
}

bool sim_has_faulted(void)
{
    return has_faulted;
}
