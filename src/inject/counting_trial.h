/* Has a kernel counted in a process of its own, before this one makes any profiler call. */
#pragma once

#include "gpu/counting_trial.h"
#include "inject/host_process.h"

/* Best before this process has a context, since a card in exclusive mode allows only one. Takes the
 * host's lock. A success, or a refusal that will last, serves the job's other processes too. */
struct rf_trial rf_trial_in_child(uint32_t device);
