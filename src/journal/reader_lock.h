/* Whether anybody still reads a folder's journals. A lock tells, since it ends with its process. */
#pragma once

#include <stdbool.h>

/* For the reader, who is present until it closes the returned descriptor. That may be -1. */
int rf_journal_attend(const char *folder);

/* Also false where the file system does not share its locks with the reader's host. */
bool rf_journal_is_attended(const char *folder);
