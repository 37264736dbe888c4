#include "api/outputs/saving.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/outputs/file_names.h"
#include "api/outputs/overwriting.h"
#include "base/job_rank.h"
#include "base/output.h"
#include "base/say.h"
#include "run/file.h"

static bool was_saved_since(const char *path, double unix_s)
{
    struct stat info;
    return stat(path, &info) == 0 &&
           (double)info.st_mtim.tv_sec + 1e-9 * (double)info.st_mtim.tv_nsec > unix_s;
}

/* The ending keeps it out of `*.json`, so that it does not stand for a card in a fleet. */
static enum rf_status save_and_keep_earlier(const struct rf_run *run, const char *path,
                                            struct rf_error *err)
{
    char target[PATH_MAX];
    char stem[PATH_MAX];
    char fresh[PATH_MAX];
    char aside[PATH_MAX];
    struct stat earlier;
    RF_TRY(rf_output_check(path, err));
    const bool is_found = rf_output_target(path, target) && stat(target, &earlier) == 0;
    RF_FORMAT(stem, "%s.bak", target);
    if (!is_found || !rf_name_reserve(stem, "", 0600, aside))
        return RF_FAIL(err, RF_ERR_SYSTEM, "cannot keep the earlier %s: %s", path, strerror(errno));
    RF_FORMAT(stem, "%s.new", target);
    enum rf_status status =
        rf_name_reserve(stem, "", 0600, fresh) && chmod(fresh, earlier.st_mode & 0777) == 0
            ? rf_run_save(run, fresh, err)
            : RF_FAIL(err, RF_ERR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    const bool was_moved = status == RF_OK && rename(target, aside) == 0;
    if (status == RF_OK && (!was_moved || rename(fresh, target) != 0))
        status = RF_FAIL(err, RF_ERR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (status != RF_OK)
        unlink(fresh);
    if (was_moved)
        rf_say("the run that was in %s is now %s", path, aside);
    else
        unlink(aside);
    return status;
}

static enum rf_status save_in_place(const struct rf_request *request, const struct rf_run *run,
                                    const char *path, enum rf_fate *fate, struct rf_error *err)
{
    RF_TRY(rf_spare_inputs(request, path, err));
    struct rf_run *earlier;
    const bool has_earlier = rf_earlier_run(path, &earlier);
    *fate = has_earlier ? rf_fate_of(request, earlier, run) : RF_IS_REPLACED;
    rf_run_free(earlier);
    if (has_earlier && *fate == RF_IS_REPLACED && was_saved_since(path, request->began_unix_s))
        *fate = RF_IS_MOVED_ASIDE;
    if (*fate == RF_OUTRANKS_EMPTY || *fate == RF_OUTRANKS_COPY)
        return RF_FAIL(err, RF_ERR_INPUT, "%s holds a run, which %s does not replace", path,
                       *fate == RF_OUTRANKS_EMPTY ? "one with no GPU work" : "one of another kind");
    return *fate == RF_IS_MOVED_ASIDE ? save_and_keep_earlier(run, path, err)
                                      : rf_output_write(path, rf_run_write, run, err);
}

/* Others can read the temporary folder, so the file there is private. */
static bool save_elsewhere(const struct rf_request *request, const struct rf_run *run,
                           char out[PATH_MAX])
{
    const char *temporary = getenv("TMPDIR");
    const char *const folders[] = {".", temporary && *temporary ? temporary : P_tmpdir};
    const struct rf_phrase name = rf_default_run_name(request);
    for (size_t i = 0; i < RF_COUNT(folders); i++) {
        char stem[PATH_MAX];
        struct rf_error ignored;
        RF_FORMAT(stem, "%s/%.*s-", folders[i], (int)strcspn(name.text, "."), name.text);
        if (!rf_name_reserve(stem, ".json", i == 0 ? 0666 : 0600, out))
            continue;
        if (rf_run_save(run, out, &ignored) == RF_OK)
            return true;
        unlink(out);
    }
    return false;
}

/* So that Ctrl-C ends the wait for a pipe that nobody reads. */
static void let_signals_interrupt(void)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < RF_COUNT(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        action.sa_flags &= ~SA_RESTART;
        sigaction(numbers[i], &action, NULL);
    }
}

static enum rf_status save(const struct rf_request *request, const struct rf_run *run,
                           const char *path, struct rf_error *err)
{
    enum rf_fate fate = RF_IS_REPLACED;
    const enum rf_status status = save_in_place(request, run, path, &fate, err);
    char elsewhere[PATH_MAX];
    if (status == RF_OK && !rf_output_is_stream(path) && rf_is_measured_by(request, run))
        rf_say("saved %s", path);
    if (status == RF_OK || !save_elsewhere(request, run, elsewhere))
        return status;
    rf_error_set(err, "%s; saved %s instead", err->message, elsewhere);
    /* A rank may well have no GPU work, and its failure would end the others. */
    if (fate != RF_OUTRANKS_EMPTY || !rf_rank_has_peers(rf_rank_from_environment()))
        return status;
    rf_say("warning: %s", err->message);
    return RF_OK;
}

enum rf_status rf_run_deliver(const struct rf_request *request, const struct rf_run *run,
                              const char *path, struct rf_error *err)
{
    if (!request->program)
        return save(request, run, path, err);
    let_signals_interrupt();
    struct sigaction on_closed_pipe;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &on_closed_pipe);
    const enum rf_status status = save(request, run, path, err);
    sigaction(SIGPIPE, &on_closed_pipe, NULL);
    return status;
}

void rf_stale_bench_retire(const struct rf_request *request, const char *path)
{
    RF_AUTO(rf_run_release) struct rf_run *earlier = NULL;
    rf_earlier_run(path, &earlier);
    const bool is_stale = earlier && strcmp(earlier->source, "bench") == 0 &&
                          !was_saved_since(path, request->began_unix_s);
    char stem[PATH_MAX];
    char aside[PATH_MAX];
    RF_FORMAT(stem, "%s.bak", path);
    if (!is_stale || !rf_name_reserve(stem, "", 0600, aside))
        return;
    if (rename(path, aside) == 0)
        rf_say("its card gave no result, so the run that was in %s is now %s", path, aside);
    else
        unlink(aside);
}

void rf_failures_add(enum rf_status *status, struct rf_error *err, enum rf_status step,
                     const struct rf_error *step_err)
{
    if (step == RF_OK)
        return;
    if (*status != RF_OK)
        rf_say("rafter: %s", err->message);
    *status = step;
    *err = *step_err;
}
