/* Nsight Systems' own report files, which are read through its `nsys export`. */
#include <ftw.h>
#include <signal.h>

#include "base/input.h"
#include "base/temporary_file.h"
#include "import/nsys/export.h"
#include "import/readers.h"
#include "import/vendor_tool.h"

#define EXPORT \
    "nsys", "export", "--type=sqlite", "--quiet=true", "--force-overwrite=true", "--output"

static char wanted_tables[] =
    "--tables=StringIds,CUPTI_ACTIVITY_KIND_.*,NVTX_EVENTS,TARGET_INFO_.*,"
    "META_DATA_CAPTURE,PROCESSES,MPI_RANKS,DIAGNOSTIC_EVENT,ANALYSIS_DETAILS";

static bool is_interrupted(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGHUP);
}

static enum rf_status export_into(const char *folder, FILE *report, struct rf_database **out,
                                  struct rf_error *err)
{
    static const struct rf_vendor_tool nsys = {
        "Nsight Systems", "Exportation error: ",
        "export it elsewhere with `nsys export --type sqlite REPORT`, and name the .sqlite file"};
    char path[PATH_MAX];
    RF_FORMAT(path, "%s/export.sqlite", folder);
    /* The last two options give NCCL's sizes, and leave out the largest tables. An older
     * nsys refuses them. */
    char *const newer[] = {EXPORT, path, "--include-json=true", wanted_tables, "/dev/stdin", NULL};
    char *const older[] = {EXPORT, path, "/dev/stdin", NULL};
    RF_AUTO(rf_input_close) FILE *refusal = NULL;
    RF_AUTO(rf_input_close) FILE *messages = NULL;
    RF_TRY(rf_temporary_file(&refusal, err));
    RF_TRY(rf_temporary_file(&messages, err));
    if (rf_vendor_tool_run(&nsys, newer, report, refusal, err) != RF_OK) {
        if (is_interrupted())
            return RF_FAIL(err, RF_ERR_INPUT, "its export was interrupted");
        RF_TRY(rf_vendor_tool_run(&nsys, older, report, messages, err));
    }
    RF_AUTO(rf_input_close) FILE *exported = fopen(path, "re");
    if (!exported)
        return RF_FAIL(err, RF_ERR_INPUT, "nsys exported nothing from it; %s", nsys.remedy);
    return rf_database_open(exported, out, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(path);
}

enum rf_status rf_nsys_report_read(FILE *stream, struct rf_load_options options,
                                   struct rf_run **out, struct rf_error *err)
{
    (void)options;
    /* The terminal's signals end nsys at once, and us when its gigabytes have been removed. */
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &held, &before);

    RF_AUTO(rf_database_release) struct rf_database *db = NULL;
    char folder[PATH_MAX];
    enum rf_status status = rf_temporary_folder(folder, err);
    if (status == RF_OK) {
        status = export_into(folder, stream, &db, err);
        nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == RF_OK ? rf_nsys_database_read(db, out, err) : status;
}
