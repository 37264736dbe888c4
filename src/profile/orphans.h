/* Processes that the command started and did not wait for. */
#pragma once

#include <sys/types.h>

#include "base/base.h"

enum { RF_MOST_INHERITED_CHILDREN = 64 };

struct rf_orphans {
    /* A shell that turned into rafter leaves it its own children, such as a `tee`. */
    pid_t inherited[RF_MOST_INHERITED_CHILDREN];
    size_t inherited_count;
};

/* From now on they become our children, and so must be reaped. */
void rf_orphans_adopt(struct rf_orphans *orphans);

/* Once the command has been reaped: the names of those that still run, or "". */
struct rf_phrase rf_orphans_running(const struct rf_orphans *orphans);
