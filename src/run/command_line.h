/* What may be kept of a command line. Arguments hold tokens and passwords in more forms than can be
 * recognised, so a word is kept only where it is known to name a program or a script. */
#pragma once

#include "run/run.h"

enum { RF_COMMAND_BYTES = 512 };

/* "env TOKEN=x python -u train.py --key y" becomes "env python train.py". */
void rf_command_brief(const char *command, char out[RF_COMMAND_BYTES]);

/* Does that to each of its processes. */
void rf_run_drop_arguments(struct rf_run *run);

enum rf_launcher { RF_NO_LAUNCHER, RF_LOCAL_LAUNCHER, RF_CLUSTER_LAUNCHER };

/* The widest launcher among the programs that the command runs. */
enum rf_launcher rf_launcher_of(const char *const *command);
