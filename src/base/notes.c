#include "base/notes.h"

void rf_notes_add(struct rf_arena *arena, struct rf_notes *notes, const char *format, ...)
{
    char text[2048];
    RF_FORMAT_ARGUMENTS(text, format);
    const char *kept = rf_arena_shared_text(arena, text);
    if (kept)
        RF_PUSH(arena, notes->texts, notes->count, kept);
}
