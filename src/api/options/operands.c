#include "api/options/operands.h"

#include <sys/stat.h>

#include "api/outputs/overwriting.h"
#include "import/folder.h"
#include "run/rank_order.h"
#include "run/redact.h"

enum { MOST_NAMES = 5 };

/* torch.profiler's handler names its files for their hosts. */
static struct rf_phrase shown(const struct rf_request *request, const struct rf_folder_entry *entry)
{
    return request->redacts ? rf_file_alias(entry->path) : rf_phrase("%s", entry->name);
}

static void note_unread(struct rf_request *request, const struct rf_folder *folder, bool is_copy)
{
    char names[MOST_NAMES * sizeof(struct rf_phrase)] = "";
    size_t count = 0;
    RF_EACH (entry, folder->entries, folder->count)
        if (!entry->is_wanted && entry->is_copy == is_copy && ++count <= MOST_NAMES)
            RF_APPEND(names, ", ", shown(request, entry).text);
    if (count > 0)
        rf_document_note(
            &request->document, "Left out of the folder, as %s: %s%s.",
            is_copy ? "another form of a file in it" : "no trace or run file by name", names,
            count > MOST_NAMES ? rf_phrase(" and %zu more", count - MOST_NAMES).text : "");
}

struct reading {
    struct rf_request *request;
    const char *label;
    struct rf_loaded_jobs *jobs;
    bool has_run;
    struct rf_error first_problem;
};

static void leave_out(struct reading *r, const struct rf_folder_entry *entry, struct rf_error *why)
{
    char *reason = why->message + strnlen(why->message, strlen(entry->path) + strlen(": "));
    if (!r->first_problem.message[0])
        rf_error_set(&r->first_problem, "%s: %s", entry->name, reason);
    rf_folders_drop(reason);
    rf_document_note(&r->request->document, "LEFT OUT: %s: %s.", shown(r->request, entry).text,
                     reason);
}

static enum rf_status load_entry(struct reading *r, const struct rf_folder_entry *entry,
                                 struct rf_error *err)
{
    struct rf_request *request = r->request;
    struct rf_phrase label = shown(request, entry);
    if (request->operands.count > 1 && !request->redacts)
        label = rf_phrase("%s%s%s", r->label, r->label[strlen(r->label) - 1] == '/' ? "" : "/",
                          entry->name);
    struct rf_loaded_job next = {.path = entry->path, .is_from_folder = true};
    RF_NEED_MEMORY(next.label = rf_arena_text(&request->arena, label.text), err);
    const enum rf_status status = rf_load_file(entry->path, request->loading, &next.run, err);
    if (status != RF_OK && err->failure_code != RF_FAILURE_HOST_MEMORY) {
        leave_out(r, entry, err);
        return RF_OK;
    }
    RF_TRY(status);
    r->has_run = true;
    RF_TRY(rf_jobs_add(r->jobs, next, err));
    return rf_spare_found_input(request, entry->path, err);
}

static enum rf_status load_folder(struct rf_request *request, const char *path, const char *label,
                                  struct rf_loaded_jobs *jobs, struct rf_error *err)
{
    struct rf_folder folder;
    RF_TRY(rf_folder_list(path, &request->arena, &folder, err));
    note_unread(request, &folder, false);
    note_unread(request, &folder, true);
    const size_t earlier_count = jobs->count;
    struct reading r = {request, label, jobs, .has_run = false};
    RF_EACH (entry, folder.entries, folder.count)
        if (entry->is_wanted)
            RF_TRY(load_entry(&r, entry, err));
    if (!r.has_run && r.first_problem.message[0])
        return RF_FAIL(err, RF_ERR_INPUT, "%s: is a folder with no file that can be read; %s", path,
                       r.first_problem.message);
    if (!r.has_run)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%s: is a folder with no trace or run file (.json, .json.gz, .sqlite, "
                       ".nsys-rep); name a file in it, or the folder that holds the ranks' files",
                       path);
    if (jobs->count > earlier_count + 1)
        rf_document_note(&request->document,
                         "The folder holds %zu jobs or profiling cycles, which are reported apart. "
                         "Files are merged only if they are different ranks, recorded at the same "
                         "time and in the same steps.",
                         jobs->count - earlier_count);
    return RF_OK;
}

enum rf_status rf_operand_load(struct rf_request *request, size_t operand, const char *label,
                               struct rf_loaded_jobs *jobs, struct rf_error *err)
{
    struct rf_loaded_job next = {.path = request->operands.items[operand], .label = label};
    struct stat info;
    if (strcmp(next.path, "-") != 0 && stat(next.path, &info) == 0 && S_ISDIR(info.st_mode))
        return load_folder(request, next.path, label, jobs, err);
    RF_TRY(rf_load_file(next.path, request->loading, &next.run, err));
    return rf_jobs_add(jobs, next, err);
}

enum rf_status rf_operand_load_job(struct rf_request *request, size_t operand, const char *label,
                                   struct rf_run **out, struct rf_error *err)
{
    RF_AUTO(rf_jobs_free) struct rf_loaded_jobs jobs = {0};
    *out = NULL;
    RF_TRY(rf_operand_load(request, operand, label, &jobs, err));
    if (jobs.count > 1)
        return RF_FAIL(err, RF_ERR_INPUT,
                       "%s: holds %zu jobs or profiling cycles, such as those of %s and %s; put "
                       "the files of one in a folder of their own",
                       request->operands.items[operand], jobs.count, basename(jobs.items[0].path),
                       basename(jobs.items[1].path));
    *out = rf_jobs_take_first(&jobs).run;
    return rf_run_put_in_order(*out, err);
}
