/* Finds run files and reads them. Parsing is nearly all of the work, so threads share it, and take
 * turns to add what they read: the result does not depend on which was quicker. */
#include "api/commands/fleet/files.h"

#include <fnmatch.h>
#include <fts.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/input.h"
#include "run/file.h"

enum { MOST_THREADS = 8 };

struct listed {
    const char *path;
    bool is_backup;
};

struct loader {
    struct rf_fleet *fleet;
    struct stat output; /* zeroed if there is none yet */
    struct listed *files;
    size_t count;
    pthread_mutex_t lock; /* guards what follows, and the fleet */
    pthread_cond_t turn_ended;
    size_t taken;
    size_t added;
    enum rf_status status;
    struct rf_error *err;
};

static enum rf_status list_file(struct loader *l, const char *path, const struct stat *info,
                                bool is_backup)
{
    if (info && S_ISREG(l->output.st_mode) && info->st_dev == l->output.st_dev &&
        info->st_ino == l->output.st_ino)
        return RF_FAIL(l->err, RF_ERR_INPUT,
                       "%s is an input, and would be overwritten; choose another output file",
                       path);
    path = rf_arena_text(&l->fleet->arena, path);
    RF_NEED_MEMORY(
        path && RF_PUSH(&l->fleet->arena, l->files, l->count, (struct listed){path, is_backup}),
        l->err);
    return RF_OK;
}

/* Whether a run has the name that its backup had, though either may have been compressed since. */
static bool was_replaced(const char *backup)
{
    static const char *const endings[] = {"", ".gz", ".gzip", ".zst", ".zstd"};
    const char *extension = strstr(basename(backup), ".json");
    for (const char *later; (later = strstr(extension + 1, ".json"));)
        extension = later;
    for (size_t i = 0; i < RF_COUNT(endings); i++) {
        char path[PATH_MAX];
        RF_FORMAT(path, "%.*s.json%s", (int)(extension - backup), backup, endings[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* So that measuring again under the same name does not clear a fault. */
static enum rf_status add_backup(struct rf_fleet *fleet, const struct rf_run *run, const char *path,
                                 struct rf_error *err)
{
    const size_t first = fleet->card_count;
    if (strcmp(run->source, "bench") != 0)
        return RF_OK;
    if (!was_replaced(path))
        rf_fleet_miss(fleet, RF_MISSING_FILE, path,
                      "is a backup, and no run took its place: a later bench could not use or find "
                      "its card");
    RF_TRY(rf_fleet_add_cards(fleet, run, path, err));
    for (size_t i = first; i < fleet->card_count; i++)
        fleet->cards[i]->is_history = true;
    return RF_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static enum rf_status list_entry(struct loader *l, FTS *tree, FTSENT *entry)
{
    if (entry->fts_level > 0 && entry->fts_name[0] == '.')
        fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
        rf_fleet_miss(l->fleet, RF_MISSING_FILE, entry->fts_path, "cannot be listed: %s",
                      strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_F &&
             fnmatch("*.json*" RF_PACKED_ENDINGS ".bak[1-9]*", entry->fts_name, FNM_EXTMATCH) == 0)
        return list_file(l, entry->fts_path, entry->fts_statp, true);
    else if (!rf_is_json_name(entry->fts_name))
        return RF_OK;
    else if (entry->fts_info == FTS_F)
        return list_file(l, entry->fts_path, entry->fts_statp, false);
    else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_SLNONE)
        return list_file(l, entry->fts_path, NULL, false); /* opening it will tell what is wrong */
    return RF_OK;
}

static enum rf_status list_folder(struct loader *l, const char *path)
{
    const size_t before = l->count + l->fleet->missing_count;
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    if (!tree)
        return RF_FAIL(l->err, RF_ERR_SYSTEM, "cannot list %s: %s", path, strerror(errno));
    enum rf_status status = RF_OK;
    for (FTSENT *entry; status == RF_OK && (entry = fts_read(tree));)
        status = list_entry(l, tree, entry);
    fts_close(tree);
    if (l->count + l->fleet->missing_count == before)
        rf_fleet_miss(l->fleet, RF_MISSING_FILE, path, "is a folder with no .json file");
    return status;
}

static enum rf_status read_run(const char *path, struct rf_run *run, struct rf_error *err)
{
    RF_AUTO(rf_input_close) FILE *stream = NULL;
    RF_TRY(run ? rf_input_open(path, &stream, err) : RF_FAIL_NO_MEMORY(err));
    return rf_input_peek(stream) == EOF ? RF_FAIL(err, RF_ERR_INPUT, "is empty")
                                        : rf_run_read(stream, run, err);
}

static void *work(void *argument)
{
    RF_IN_C_LOCALE;
    struct loader *l = argument;
    pthread_mutex_lock(&l->lock);
    while (l->taken < l->count && l->status == RF_OK) {
        const size_t own = l->taken++;
        const struct listed file = l->files[own];
        pthread_mutex_unlock(&l->lock);
        struct rf_error problem;
        struct rf_run *run = rf_run_new();
        const enum rf_status status = read_run(file.path, run, &problem);

        pthread_mutex_lock(&l->lock);
        while (l->added != own)
            pthread_cond_wait(&l->turn_ended, &l->lock);
        if (status != RF_OK && !file.is_backup)
            rf_fleet_miss(l->fleet, RF_MISSING_FILE, file.path, "%s", problem.message);
        else if (status == RF_OK && l->status == RF_OK)
            l->status =
                (file.is_backup ? add_backup : rf_fleet_add)(l->fleet, run, file.path, l->err);
        rf_run_free(run);
        l->added++;
        pthread_cond_broadcast(&l->turn_ended);
    }
    pthread_mutex_unlock(&l->lock);
    return NULL;
}

static void read_all(struct loader *l)
{
    cpu_set_t cores;
    const size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    pthread_t helpers[MOST_THREADS - 1];
    size_t started = 0;
    json_object_seed(0); /* before there are threads to race for it */
    while (started < RF_COUNT(helpers) && started + 1 < wanted && started + 1 < l->count &&
           pthread_create(&helpers[started], NULL, work, l) == 0)
        started++;
    work(l);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

/* Of the folder that holds all those paths that are absolute. */
static size_t common_folder_bytes(const char *const *paths)
{
    const char *first = NULL;
    size_t bytes = SIZE_MAX;
    for (; *paths; paths++) {
        if (**paths != '/')
            continue;
        first = first ? first : *paths;
        size_t shared = 0;
        for (size_t i = 0; i < bytes && first[i] == (*paths)[i] && first[i] && (*paths)[i + 1]; i++)
            shared = first[i] == '/' ? i + 1 : shared;
        bytes = shared;
    }
    return first ? bytes : 0;
}

enum rf_status rf_fleet_load(struct rf_fleet *fleet, const char *const *paths, const char *output,
                             struct rf_error *err)
{
    struct loader l = {.fleet = fleet,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turn_ended = PTHREAD_COND_INITIALIZER,
                       .err = err};
    fleet->common_folder_bytes = common_folder_bytes(paths);
    if (output && stat(output, &l.output) != 0)
        l.output = (struct stat){0};
    for (; *paths; paths++) {
        struct stat info;
        const bool exists = stat(*paths, &info) == 0;
        if (!**paths)
            return RF_FAIL(err, RF_ERR_INPUT, "a run's name is empty; is a variable unset?");
        RF_TRY(exists && S_ISDIR(info.st_mode)
                   ? list_folder(&l, *paths)
                   : list_file(&l, *paths, exists ? &info : NULL, false));
    }
    fleet->file_count += l.count;
    read_all(&l);
    return l.status;
}
