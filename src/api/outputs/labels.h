/* What a report calls its input files. It may be sent on, so their folders are left out. */
#ifndef RF_API_OUTPUTS_LABELS_H
#define RF_API_OUTPUTS_LABELS_H

#include "api/command.h"
#include "run/run.h"

/* The shortest end of an operand's path that no other operand has. Under --redact it is an alias if
 * it has a folder, or a host or card of its run, which must not have been redacted yet. */
struct rf_label {
    char text[1024];
};

struct rf_label rf_operand_label(const struct rf_arguments *arguments, const char *path,
                                 const struct rf_run *run);

#endif
