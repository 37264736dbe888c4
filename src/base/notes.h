/* The sentences that go with a finding. */
#pragma once

#include "base/arena.h"

/* Zeroed, it is empty. */
struct rf_notes {
    const char **texts;
    size_t count;
};

/* The arena owns the notes, and stores a text once however many findings have it. */
void rf_notes_add(struct rf_arena *arena, struct rf_notes *notes, const char *format, ...)
    RF_PRINTF(3, 4);
