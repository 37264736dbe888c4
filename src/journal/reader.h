/* Follows a journal while it is written. */
#pragma once

#include "journal/format.h"

/* Set the first two fields and zero the rest. */
struct rf_journal_reader {
    const char *folder;
    char name[RF_JOURNAL_NAME_BYTES];
    unsigned segment;
    size_t offset;
};

/* Valid during the call that it is given to. */
struct rf_entry {
    enum rf_entry_type type;
    const void *body;
    const char *text; /* never NULL */
};

/* False for an entry that makes no sense. */
typedef bool (*rf_entry_handler)(void *user, const struct rf_entry *entry);

/* The reader is present until it closes the returned descriptor. That may be -1. */
int rf_journal_attend(const char *folder);

/* True if `file` is a journal's first segment; then fills `name`. */
bool rf_journal_name_of(const char *file, char name[RF_JOURNAL_NAME_BYTES]);

/* Hands over the whole entries that are new, one segment's at most. *has_more tells whether the
 * next segment should be read at once. RF_ERR_INPUT means that the journal is damaged. */
enum rf_status rf_journal_read(struct rf_journal_reader *reader, rf_entry_handler handler,
                               void *user, bool *has_more, struct rf_error *err);
