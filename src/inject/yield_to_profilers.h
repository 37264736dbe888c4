/* CUPTI serves one client. rafter stands before the calls by which a profiler in the program
 * starts, and steps aside for good before they reach CUPTI. */
#pragma once

#include <pthread.h>

#include "inject/host_process.h"

/* Held while rafter attaches to CUPTI or leaves it. */
extern pthread_mutex_t rf_yield_lock;

/* In a forked child, where that lock may be held for ever. */
void rf_yield_forget(void);

/* After CUPTI is bound, and before it is subscribed to. */
enum rf_status rf_yield_prepare(struct rf_error *err);
