#pragma once

#include "run/run.h"
#include "run/work_kind.h"

/* The kind of each kernel: as credited in a trace, and else by its name. NULL without memory. */
enum rf_work_kind *rf_kinds_of_kernels(const struct rf_run *run, struct rf_arena *arena);
