/* Format 1 has gained keys. What they hold is worked out here for the files that lack them. */
#ifndef RF_RUN_OLD_FILES_H
#define RF_RUN_OLD_FILES_H

#include "run/run.h"

/* For a run that was just read, and is consistent. Keys that its file had are left alone. */
void rf_run_fill_new_keys(struct rf_run *run);

#endif
