#include <sys/wait.h>
#include <unistd.h>

#include "api/commands/profile/profiling.h"
#include "api/outputs/file_names.h"
#include "base/output.h"
#include "run/redact.h"

/* The ending keeps it out of `*.json`. It is private, whatever the run's own file will be. */
static bool reserve_path(const struct rf_request *request, char out[PATH_MAX])
{
    struct rf_error ignored;
    char stem[PATH_MAX];
    if (rf_output_path(request, request->save, rf_name_fields_own(RF_UNKNOWN), stem, &ignored) !=
            RF_OK ||
        rf_output_is_stream(stem))
        return false;
    RF_APPEND(stem, "", ".partial");
    return rf_name_reserve(stem, "", 0600, out);
}

static bool write_quietly(struct rf_request *request, const char *path)
{
    struct rf_error ignored;
    struct rf_run *run = rf_run_new();
    if (!run || !freopen("/dev/null", "w", stderr) ||
        rf_profiling_make_run(request, run, &ignored) != RF_OK)
        return false;
    if (request->redacts)
        rf_run_redact(run);
    return rf_run_save(run, path, &ignored) == RF_OK;
}

void rf_partial_run_save(struct rf_request *request)
{
    char *path = ((struct rf_profiling *)request->own)->partial_path;
    const bool is_first = !*path;
    if (is_first && !reserve_path(request, path)) {
        *path = '\0';
        return;
    }
    const pid_t writer = fork();
    if (writer == 0)
        _exit(write_quietly(request, path) ? 0 : 1); /* the child's main */
    int status = 1;
    if (writer > 0)
        waitpid(writer, &status, 0);
    if (is_first && status != 0) {
        unlink(path);
        *path = '\0';
    }
}
