/* Gives a counted launch the card to itself. Other threads' launches would be counted with it or
 * go untimed, their copies would add to its traffic, or be undone by a replay, and a stream
 * capture would be broken by the wait. */
#include "inject/quiet_card.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local bool is_held;
static _Atomic int captures;
static int host_lock = -1;

struct timespec rf_deadline_in(double seconds)
{
    const double unix_s = rf_unix_s() + seconds;
    return (struct timespec){(time_t)unix_s, (long)((unix_s - (double)(time_t)unix_s) * 1e9)};
}

/* If CUPTI dies during a count, the callback that would have released the locks never comes. */
static const double wait_slice_s = 0.1;

bool rf_lock_while_cupti_lives(pthread_mutex_t *lock)
{
    while (!rf_host.has_cupti_failed) {
        const struct timespec deadline = rf_deadline_in(wait_slice_s);
        if (pthread_mutex_timedlock(lock, &deadline) == 0)
            return true;
    }
    return false;
}

void rf_gate_enter(void)
{
    is_held = pthread_rwlock_tryrdlock(&gate) == 0;
    while (!is_held && !rf_host.has_cupti_failed) {
        const struct timespec deadline = rf_deadline_in(wait_slice_s);
        is_held = pthread_rwlock_timedrdlock(&gate, &deadline) == 0;
    }
}

void rf_gate_leave(void)
{
    if (is_held)
        pthread_rwlock_unlock(&gate);
    is_held = false;
}

bool rf_gate_close(double patience_s)
{
    const struct timespec deadline = rf_deadline_in(patience_s);
    is_held = pthread_rwlock_timedwrlock(&gate, &deadline) == 0;
    return is_held;
}

void rf_gate_capture_begins(void)
{
    captures++;
}

void rf_gate_capture_ends(void)
{
    int open = captures;
    while (open > 0 && !atomic_compare_exchange_weak(&captures, &open, open - 1)) {
    }
}

bool rf_gate_has_capture(void)
{
    return captures > 0;
}

/* Where locks do not work, CUPTI itself refuses the second process. */
bool rf_gate_lock_host(double patience_s)
{
    char host[64] = "";
    char path[PATH_MAX];
    gethostname(host, sizeof host - 1);
    RF_FORMAT(path, RF_LOCK_PATH, rf_host.folder, host);
    host_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    const double deadline_s = rf_now_s() + patience_s;
    while (host_lock >= 0 && flock(host_lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (rf_now_s() >= deadline_s) {
            rf_gate_unlock_host();
            return false;
        }
        usleep(1000);
    }
    return true;
}

void rf_gate_unlock_host(void)
{
    if (host_lock >= 0) {
        flock(host_lock, LOCK_UN); /* a child forked meanwhile shares the descriptor */
        close(host_lock);
    }
    host_lock = -1;
}
