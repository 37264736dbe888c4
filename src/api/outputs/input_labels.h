/* What a report calls its input files. It may be sent on, so their folders are left out. */
#pragma once

#include "api/request.h"

/* For each operand, the shortest end of its path that no other has. The request owns them. NULL
 * when memory is exhausted. */
const char **rf_operand_labels(struct rf_request *request);

/* Takes from an operand's run what must not be shown: arguments unless they were asked for, and
 * under --redact whatever identifies. *label then becomes an alias if it has a folder, or a host or
 * card of the run. */
void rf_operand_conceal(struct rf_request *request, const char *path, struct rf_run *run,
                        const char **label);
