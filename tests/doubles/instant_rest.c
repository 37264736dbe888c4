/* Preloaded into bench, so that its rests pass in the card's virtual time and not in a test's. */
#include <dlfcn.h>
#include <poll.h>
#include <stddef.h>

/* Only the worker has the driver loaded, and only a rest polls nothing. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    void *driver = nfds == 0 ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!driver)
        return ((__typeof__(&poll))dlsym(RTLD_NEXT, "poll"))(fds, nfds, timeout);
    ((void (*)(double))dlsym(driver, "sim_idle"))(1e-3 * timeout);
    return dlclose(driver);
}
