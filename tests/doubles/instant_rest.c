/* Preloaded into bench, so that its rests pass in the card's virtual time and not in a test's. With
 * DOUBLE_CARD_CLOCK, its time budget does too. */
#include <dlfcn.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static _Atomic double *card_s; /* shared with the worker; NULL for the real clock */

__attribute__((constructor)) static void share_clock(void)
{
    if (getenv("DOUBLE_CARD_CLOCK"))
        card_s =
            mmap(NULL, sizeof *card_s, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

/* NULL but in the worker, which alone has the driver loaded. */
static void *of_driver(const char *function)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, function) : NULL;
}

int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    void (*idle)(double) = nfds == 0 ? of_driver("sim_idle") : NULL;
    if (!idle)
        return REAL(poll)(fds, nfds, timeout);
    idle(1e-3 * timeout);
    return 0;
}

/* Each of the worker's replies moves the clock on. */
ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    double (*now_s)(void) = card_s ? of_driver("sim_now_s") : NULL;
    if (now_s)
        *card_s = now_s();
    return REAL(send)(fd, buf, n, flags);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static __typeof__(&clock_gettime) real; /* the doubles ask at every launch */
    if (!real)
        real = REAL(clock_gettime);
    if (!card_s || clock_id != CLOCK_MONOTONIC)
        return real(clock_id, tp);
    const double seconds = *card_s;
    tp->tv_sec = (time_t)seconds;
    tp->tv_nsec = (long)(1e9 * (seconds - (double)tp->tv_sec));
    return 0;
}
