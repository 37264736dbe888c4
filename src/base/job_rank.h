/* A process's place in a parallel job. */
#pragma once

#include "base/base.h"

/* All unknown outside a launcher. */
struct rf_rank {
    double rank;
    double ranks;
    double local_rank; /* among those on its host */
};

struct rf_rank rf_rank_from_environment(void);

/* The same for another process's environment. `value_of` gives NULL for a variable that it lacks.
 */
typedef const char *rf_variable_reader(const char *name, void *environment);
struct rf_rank rf_rank_from(rf_variable_reader *value_of, void *environment);

/* An interactive shell under srun is rank 0 of 1, and so has none. */
bool rf_rank_has_peers(struct rf_rank rank);

/* Whether a list such as "0,4-7" or "all" names `rank`. False if it is no such list. */
bool rf_rank_list_has(const char *list, long rank);
bool rf_rank_list_is_valid(const char *list);
