#include <unistd.h>

#include "api/commands/profile/profiling.h"
#include "api/outputs/file_names.h"
#include "api/outputs/overwriting.h"
#include "api/outputs/result.h"
#include "api/outputs/saving.h"
#include "base/job_rank.h"
#include "base/output.h"
#include "base/say.h"
#include "run/merge.h"
#include "run/redact.h"

/* Each process's file, kept in the arena. */
static enum rf_status name_files(const struct rf_request *request, const struct rf_run *run,
                                 struct rf_arena *arena, const char **paths, struct rf_error *err)
{
    struct rf_name_fields own = rf_name_fields_own(RF_UNKNOWN);
    for (size_t i = 0; i < run->process_count; i++)
        own.first_rank = fmin(own.first_rank, run->processes[i].rank);
    for (size_t i = 0; i < run->process_count; i++) {
        const struct rf_process *process = &run->processes[i];
        struct rf_name_fields fields = own;
        fields.pid = process->pid;
        fields.rank = rf_known_or(process->rank, fields.rank);
        if (process->host)
            RF_COPY(fields.host, process->host);
        char path[PATH_MAX];
        RF_TRY(rf_output_path(request, request->save, fields, path, err));
        RF_NEED_MEMORY(paths[i] = rf_arena_shared_text(arena, path), err);
    }
    return RF_OK;
}

/* Saves together all the processes whose file is that of `first`, and crosses them off. */
static enum rf_status save_share(const struct rf_request *request, const struct rf_run *run,
                                 const char **paths, size_t first, struct rf_error *err)
{
    const char *path = paths[first];
    RF_AUTO(rf_run_release) struct rf_run *share = rf_run_new();
    RF_NEED_MEMORY(share, err);
    for (size_t i = first; i < run->process_count; i++) {
        if (!paths[i] || strcmp(paths[i], path) != 0)
            continue;
        paths[i] = NULL;
        RF_TRY(rf_run_append(share, run, (int)i, err));
    }
    if (request->redacts)
        rf_run_redact(share);
    return rf_run_deliver(request, share, path, err);
}

static enum rf_status save(const struct rf_request *request, const struct rf_run *run,
                           struct rf_error *err)
{
    RF_AUTO(rf_arena_free) struct rf_arena arena = {0};
    const char **paths = rf_arena_alloc(&arena, (run->process_count + 1) * sizeof *paths);
    RF_NEED_MEMORY(paths, err);
    enum rf_status status = name_files(request, run, &arena, paths, err);
    for (size_t i = 0; i < run->process_count; i++) {
        struct rf_error own;
        if (paths[i])
            rf_failures_add(&status, err, save_share(request, run, paths, i, &own), &own);
    }
    return status;
}

/* In one write, so that it is not mixed with a program's that is still running. */
static enum rf_status show(const struct rf_renderer *renderer, const struct rf_document *document,
                           struct rf_error *err)
{
    const int descriptor = dup(STDERR_FILENO);
    FILE *buffered = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!buffered)
        return RF_OK; /* standard error is closed, and the run is what matters */
    static char buffer[1 << 16];
    setvbuf(buffered, buffer, _IOFBF, sizeof buffer);
    const enum rf_status status = rf_render(renderer, buffered, document, err);
    fclose(buffered);
    return status;
}

static enum rf_status report(struct rf_request *request, const struct rf_run *run,
                             struct rf_error *err)
{
    RF_TRY(rf_report_run(&request->document, run, &request->report, err));
    rf_result_finish(request);
    /* Inside a launcher, one summary is enough. */
    if (!(rf_rank_from_environment().rank > 0))
        RF_TRY(show(request->output ? rf_renderer_at(0, false) : request->renderer,
                    &request->document, err));
    if (!request->output)
        return RF_OK;
    char path[PATH_MAX];
    RF_TRY(rf_output_path(request, request->output, rf_name_fields_own(RF_UNKNOWN), path, err));
    if (run->incomplete && rf_result_count(run) == 0 && !rf_output_is_stream(path) &&
        access(path, F_OK) == 0) {
        rf_say("%s stays as it was, since there is no kernel to report", path);
        return RF_OK;
    }
    return rf_result_deliver(request, path, err);
}

enum rf_status rf_profile_output_write(struct rf_request *request, struct rf_run *run,
                                       struct rf_error *err)
{
    enum rf_status status = save(request, run, err);
    if (request->redacts)
        rf_run_redact(run);
    struct rf_error own;
    rf_failures_add(&status, err, report(request, run, &own), &own);
    return status;
}
