/* The journal of this process. Any thread may call these. */
#pragma once

#include "journal/format.h"

void rf_journal_open(const char *folder);

/* Only copies to memory, so it may be called under other locks. `text` may be NULL. */
void rf_journal_add(enum rf_entry_type type, const void *entry, const char *text);

/* Writes what was added. False for good once anything was lost: the disk is full, the folder is
 * gone, or nobody reads it. */
bool rf_journal_flush(void);

/* Past `ulimit -f` a write raises a signal that would kill the program. */
bool rf_fits_file_limit(size_t bytes);
