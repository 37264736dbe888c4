/* Which of a folder's files may be a rank's: traces and run files, by their names. */
#pragma once

#include "base/arena.h"

struct rf_folder_entry {
    const char *path;
    const char *name;
    bool is_wanted;
    bool is_copy; /* of a wanted file, compressed or exported */
};

struct rf_folder {
    struct rf_folder_entry *entries; /* by name, with rank2 before rank10; none is hidden */
    size_t count;
};

/* The arena owns the list. It does not look inside other folders. */
enum rf_status rf_folder_list(const char *path, struct rf_arena *arena, struct rf_folder *out,
                              struct rf_error *err);
