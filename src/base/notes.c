#include "base/notes.h"

void rf_notes_add(struct rf_arena *arena, struct rf_notes *notes, const char *format, ...)
{
    char text[2048];
    RF_FORMAT_ARGUMENTS(text, format);
    const char *kept = rf_arena_shared_text(arena, text);
    const char **texts =
        kept ? rf_arena_grow(arena, notes->texts, notes->count, sizeof *texts) : NULL;
    if (!texts)
        return;
    texts[notes->count++] = kept;
    notes->texts = texts;
}
