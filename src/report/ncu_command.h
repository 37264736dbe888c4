/* The command that would collect what an imported file lacks. */
#ifndef RF_REPORT_NCU_COMMAND_H
#define RF_REPORT_NCU_COMMAND_H

#include "report/section.h"

/* Adds it as a note, if a kernel of the section's device needs it. */
void rf_note_recollection(const struct rf_section *section, const struct rf_groups *groups);

#endif
