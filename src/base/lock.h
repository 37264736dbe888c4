#pragma once

#include <pthread.h>

#include "base/base.h"

static inline void rf_unlock_at_end(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Takes the mutex, and keeps it until the block ends, however it ends. */
#define RF_LOCK_TO_END(mutex)                                          \
    RF_AUTO(rf_unlock_at_end) pthread_mutex_t *const locked = (mutex); \
    pthread_mutex_lock(locked)
