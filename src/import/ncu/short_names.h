/* Kernels' names as Nsight Compute shows and exports them. A report holds the whole demangled name,
 * and ncu shortens each in view of all the others. */
#pragma once

#include "run/run.h"

/* Zeroed, it is empty. */
struct rf_short_names {
    struct rf_arena arena;
    struct rf_long_name *names;
    struct rf_qualifier *qualifiers;
};

/* `given` is what the user renamed it to, or "". Running out of memory is told later. */
void rf_short_names_add(struct rf_short_names *names, const char *name, const char *given);

/* Renames the run's kernels. Those that would get the same name, which ncu allows, keep theirs. */
enum rf_status rf_short_names_apply(struct rf_short_names *names, struct rf_run *run,
                                    struct rf_error *err);

void rf_short_names_free(struct rf_short_names *names);
