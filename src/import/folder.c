#include "import/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/input.h"

/* Of two files that differ only in these, the one with the earlier ending is read. A job that was
 * killed while it wrote its trace leaves a .tmp. */
static const struct ending {
    const char *pattern;
    char producer;
} endings[] = {
    {".json", 'j'},
    {".json+" RF_PACKED_ENDINGS, 'j'},
    {".json*" RF_PACKED_ENDINGS ".tmp", 'j'},
    {".@(sqlite|sqlite3|db)", 'n'},
    {".@(sqlite|sqlite3|db)+" RF_PACKED_ENDINGS, 'n'},
    {".@(nsys-rep|qdrep)*" RF_PACKED_ENDINGS, 'n'},
};

/* Where the name has this ending, or NULL. */
static const char *find_ending(const char *name, const struct ending *ending)
{
    const char *dot = strchr(name, '.');
    while (dot && fnmatch(ending->pattern, dot, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
        dot = strchr(dot + 1, '.');
    return dot;
}

static void choose(struct rf_folder *folder, struct rf_arena *arena)
{
    RF_AUTO(rf_arena_free) struct rf_arena stems = {0};
    RF_EACH (ending, endings, RF_COUNT(endings)) {
        RF_EACH (entry, folder->entries, folder->count) {
            const char *dot = find_ending(entry->name, ending);
            struct stat info;
            /* A broken link is wanted, so that opening it tells what is wrong. */
            if (!dot || entry->is_wanted || entry->is_copy ||
                (stat(entry->path, &info) == 0 && !S_ISREG(info.st_mode)))
                continue;
            const struct rf_phrase key =
                rf_phrase("%c%.*s", ending->producer, (int)(dot - entry->name), entry->name);
            entry->is_wanted = rf_arena_first_sight(&stems, key.text);
            entry->is_copy = !entry->is_wanted;
        }
    }
    arena->exhausted |= stems.exhausted;
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

enum rf_status rf_folder_list(const char *path, struct rf_arena *arena, struct rf_folder *out,
                              struct rf_error *err)
{
    *out = (struct rf_folder){0};
    struct dirent **found;
    const int count = scandir(path, &found, is_shown, versionsort);
    if (count < 0)
        return RF_FAIL(err, RF_ERR_INPUT, "cannot list %s: %s", path, strerror(errno));
    for (int i = 0; i < count; i++) {
        char whole[PATH_MAX + NAME_MAX + 2];
        RF_FORMAT(whole, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                  found[i]->d_name);
        const char *kept = rf_arena_text(arena, whole);
        if (kept)
            RF_PUSH(arena, out->entries, out->count,
                    (struct rf_folder_entry){.path = kept, .name = basename(kept)});
        free(found[i]);
    }
    free((void *)found);
    choose(out, arena);
    return arena->exhausted ? RF_FAIL_NO_MEMORY(err) : RF_OK;
}
