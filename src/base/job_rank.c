#include "base/job_rank.h"

/* Innermost first: srun may start a torchrun, which starts the ranks. A batch script has
 * SLURM_PROCID without being a rank, so the step's size must be there too. */
static const struct {
    const char *rank;
    const char *ranks;
    const char *local_rank;
} variables[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
};

static double whole_number_in(const char *text)
{
    if (!text || !isdigit((unsigned char)*text))
        return RF_UNKNOWN;
    char *end;
    const long value = strtol(text, &end, 10);
    return *end ? RF_UNKNOWN : (double)value;
}

/* An outer launcher's variables are inherited, so the largest job is taken to be the real one. */
struct rf_rank rf_rank_from(rf_variable_reader *value_of, void *environment)
{
    struct rf_rank best = {RF_UNKNOWN, RF_UNKNOWN, RF_UNKNOWN};
    for (size_t i = 0; i < RF_COUNT(variables); i++) {
        const struct rf_rank found = {
            whole_number_in(value_of(variables[i].rank, environment)),
            whole_number_in(value_of(variables[i].ranks, environment)),
            whole_number_in(value_of(variables[i].local_rank, environment))};
        if (found.rank < found.ranks && !(found.ranks <= best.ranks))
            best = found;
        /* Under srun, PMI's variables and Slurm's describe one job. */
        else if (found.rank == best.rank && found.ranks == best.ranks)
            best.local_rank = rf_known_or(best.local_rank, found.local_rank);
    }
    /* Only a step's task has a number above 0. */
    const double task = whole_number_in(value_of("SLURM_PROCID", environment));
    if (!rf_is_known(best.rank) && task > 0)
        best.rank = task;
    return best;
}

static const char *own_value_of(const char *name, void *environment)
{
    (void)environment;
    return getenv(name);
}

struct rf_rank rf_rank_from_environment(void)
{
    return rf_rank_from(own_value_of, NULL);
}

bool rf_rank_has_peers(struct rf_rank rank)
{
    return rank.ranks > 1 || rank.rank > 0;
}

/* Returns whether the list is valid. */
static bool search_list(const char *list, long rank, bool *found)
{
    *found = strcmp(list, "all") == 0;
    if (*found)
        return true;
    for (char *end; isdigit((unsigned char)*list); list = end + 1) {
        const long first = strtol(list, &end, 10);
        const bool is_span = *end == '-' && isdigit((unsigned char)end[1]);
        const long last = is_span ? strtol(end + 1, &end, 10) : first;
        *found |= first <= rank && rank <= last;
        if (*end != ',' || last < first)
            return *end == '\0' && last >= first;
    }
    return false;
}

bool rf_rank_list_has(const char *list, long rank)
{
    bool found;
    return search_list(list, rank, &found) && found;
}

bool rf_rank_list_is_valid(const char *list)
{
    bool found;
    return search_list(list, 0, &found);
}
