/* What an export says of the machine that was profiled: its cards, its processes and their ranks.
 */
#pragma once

#include "import/nsys/database.h"
#include "run/run.h"

/* From a globalPid or a globalTid. Its low 24 bits are the pid. */
static inline int64_t rf_nsys_process(int64_t global_id)
{
    return (int64_t)((uint64_t)global_id >> 24);
}

/* Zeroed, it knows no card. */
struct rf_nsys_cards {
    struct rf_arena arena;
    struct rf_nsys_card *by_id;
    struct rf_nsys_ordinal *by_ordinal;
};

void rf_nsys_cards_read(struct rf_database *database, struct rf_nsys_cards *cards);
void rf_nsys_cards_free(struct rf_nsys_cards *cards);

/* The export's id for the card that a process calls `ordinal`, as CUDA_VISIBLE_DEVICES has it. */
int rf_nsys_card_id(const struct rf_nsys_cards *cards, int64_t process, int ordinal);

/* Completes the devices and processes of a run whose `index` and `pid` are numbered as above. */
void rf_nsys_describe(struct rf_database *database, const struct rf_nsys_cards *cards,
                      struct rf_run *run);

/* Adds to what a process has lost. */
void rf_nsys_add_loss(struct rf_run *run, struct rf_process *process, const char *loss);
