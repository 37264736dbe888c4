#include "profile/profile.h"

#include <dirent.h>
#include <unistd.h>

#include "base/job_rank.h"
#include "base/say.h"
#include "profile/build_run.h"
#include "run/command_line.h"

static const char *const mode_names[RF_MODE_COUNT] = {"counting", "time-only", "passive"};

/* A job that has waited its turn in a queue is worth more than its profile. */
static enum rf_status start_unprofiled(struct rf_profile *p, struct rf_error *err)
{
    rf_error_prefix(err, "nothing is profiled");
    RF_TRY(rf_child_start(&p->child, p->command, (const char *const[]){NULL}, err));
    return RF_ERR_SYSTEM;
}

enum rf_status rf_profile_start(struct rf_profile *p, struct rf_error *err)
{
    const double first_pause_s = 10;
    p->settings.opens_unix_s = p->delay_s > 0 ? rf_unix_s() + p->delay_s : 0;
    p->settings.closes_unix_s = rf_unix_s() + p->delay_s + p->duration_s;
    if (rf_folder_make(p->shared_folder, &p->settings, p->folder, err) != RF_OK) {
        rf_folder_remove(p->folder);
        struct rf_error ignored;
        if (rf_folder_make(p->shared_folder ? NULL : ".", &p->settings, p->folder, &ignored) !=
            RF_OK)
            return start_unprofiled(p, err);
    }

    p->presence = rf_journal_attend(p->folder);
    char folder[PATH_MAX + 32], cuda[PATH_MAX + 32], nvtx[PATH_MAX + 32];
    RF_FORMAT(folder, RF_FOLDER_VARIABLE "=%s", p->folder);
    RF_FORMAT(cuda, "CUDA_INJECTION64_PATH=%s", p->library);
    RF_FORMAT(nvtx, "NVTX_INJECTION64_PATH=%s", p->library);
    /* Without callbacks there is no launch to put in a range. */
    const char *const settings[] = {folder, cuda, p->settings.mode == RF_MODE_PASSIVE ? NULL : nvtx,
                                    NULL};
    p->started_s = rf_now_s();
    p->busy_until_s = p->started_s + p->delay_s + p->duration_s;
    p->pause_due_s = p->started_s + p->delay_s + first_pause_s;
    return rf_child_start(&p->child, p->command, settings, err);
}

static void find_journals(struct rf_profile *p)
{
    DIR *listing = opendir(p->folder);
    for (const struct dirent *file; listing && (file = readdir(listing));) {
        char name[RF_JOURNAL_NAME_BYTES];
        if (!rf_journal_name_of(file->d_name, name))
            continue;
        struct rf_recording **link = &p->recordings;
        while (*link && strcmp((*link)->reader.name, name) != 0)
            link = &(*link)->next;
        if (!*link)
            *link = rf_recording_new(p->folder, name);
    }
    if (listing)
        closedir(listing);
}

/* Of the journals known so far. */
struct progress {
    size_t journals;
    bool is_any_open;
    bool expects_more;
    bool is_any_counting; /* and not overdue */
};

static struct progress read_journals(struct rf_profile *p, double elapsed_s)
{
    struct progress progress = {0};
    const bool was_interrupted = atomic_exchange(&p->child.relay.was_interrupted, false);
    find_journals(p);
    for (struct rf_recording *r = p->recordings; r; r = r->next) {
        rf_recording_catch_up(r);
        if (was_interrupted)
            rf_give_up_overdue_count(r);
        rf_watch_for_hang(r, p->timeout_s, elapsed_s);
        progress.journals++;
        progress.is_any_open |= !r->has_ended;
        progress.expects_more |= !r->has_ended && !r->is_abandoned;
        progress.is_any_counting |= r->is_counting && !r->is_overdue;
    }
    return progress;
}

/* Helpers, such as Python's resource tracker, end a moment after their program, and are no news. A
 * daemon never does, so the wait is short. */
static void look_for_orphans(struct rf_profile *p)
{
    const double deadline_s = rf_now_s() + 0.25;
    p->left_running = rf_orphans_running(&p->child.orphans);
    const bool had_any = p->left_running.text[0] != '\0';
    const struct progress before = read_journals(p, 0);
    while (p->left_running.text[0] && rf_now_s() < deadline_s) {
        usleep(20000);
        p->left_running = rf_orphans_running(&p->child.orphans);
    }
    const struct progress after = read_journals(p, 0);
    if (had_any && !p->left_running.text[0] &&
        (before.is_any_open || after.journals > before.journals))
        rf_say("warning: the command left processes running; this time they ended soon enough to "
               "be in the run");
}

/* Ever less often, and soon after a signal such as a scheduler sends before it kills a job. */
static bool is_pause_due(struct rf_profile *p, double now_s)
{
    const double longest_interval_s = 300;
    const double after_signal_s = 1;
    if (atomic_exchange(&p->child.relay.was_told_to_end, false))
        p->pause_due_s = fmin(p->pause_due_s, now_s + after_signal_s);
    if (now_s < p->pause_due_s || !p->recordings)
        return false;
    p->pause_due_s = now_s + fmin(now_s - p->started_s, longest_interval_s);
    return true;
}

bool rf_profile_follow(struct rf_profile *p)
{
    const double period_s = 0.05;
    const double grace_s = 3; /* for the processes to close their journals */
    for (double last_s = rf_now_s();;) {
        if (rf_child_has_ended(&p->child, period_s)) {
            look_for_orphans(p);
            break;
        }
        /* Time during which the job was suspended is not a hang. */
        const double now_s = rf_now_s();
        const struct progress progress = read_journals(p, fmin(now_s - last_s, 1));
        last_s = now_s;
        if (progress.is_any_counting)
            p->busy_until_s = fmax(p->busy_until_s, now_s);
        if (now_s > p->busy_until_s + (progress.expects_more ? grace_s : 0))
            break;
        if (is_pause_due(p, now_s))
            return true;
    }
    p->is_over = true;
    rf_folder_remove(p->folder);
    return false;
}

static void describe_run(const struct rf_profile *p, struct rf_run *run)
{
    const struct rf_profile_settings *settings = &p->settings;
    char text[3 * RF_PATTERN_BYTES];
    rf_run_stamp(run, "profile");
    run->mode = mode_names[settings->mode];
    run->wall_s = fmin(rf_now_s() - p->started_s, p->delay_s + p->duration_s);
    RF_FORMAT(text, "%s%s%s%s%s", settings->kernel_pattern[0] ? "--kernel " : "",
              settings->kernel_pattern,
              settings->kernel_pattern[0] && settings->nvtx_pattern[0] ? " " : "",
              settings->nvtx_pattern[0] ? "--nvtx " : "", settings->nvtx_pattern);
    run->filter = rf_arena_text(&run->arena, text);
    text[0] = '\0';
    if (!p->is_over)
        RF_FORMAT(text, "it was saved after %.0f s, while the command still ran", run->wall_s);
    else if (p->child.fatal_signal)
        RF_FORMAT(text, "the command was ended by signal %d (%s)", p->child.fatal_signal,
                  strsignal(p->child.fatal_signal));
    else if (p->child.exit_status != 0)
        RF_FORMAT(text, "the command failed with status %d", p->child.exit_status);
    else if (p->left_running.text[0])
        RF_FORMAT(text,
                  "the command left processes running (%s), and any later GPU work of theirs is "
                  "missing; have it wait for them",
                  p->left_running.text);
    else if (run->wall_s < p->delay_s)
        RF_FORMAT(text, "the command ended before --delay had passed");
    run->incomplete = rf_arena_text(&run->arena, text);
}

static const char *cause_of_silence(const struct rf_profile *p)
{
    if (p->child.pid > 0)
        return "no process of the command had started CUDA when the window closed; --delay and "
               "--duration count from the command's start";
    if (p->left_running.text[0])
        return "no process of the command had started CUDA when it ended";
    if (p->child.exit_status != 0)
        return "no process of the command started CUDA before it failed";
    return "no process of the command started CUDA with rafter's variables in its environment; a "
           "container, sudo or another host does not get them";
}

/* So that a rank which never started CUDA still leaves a file that says so. */
static enum rf_status add_silent_process(const struct rf_profile *p, struct rf_run *run,
                                         struct rf_error *err)
{
    const struct rf_rank rank = rf_rank_from_environment();
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct rf_process *process = rf_run_add_process(run);
    RF_NEED_MEMORY(process, err);
    process->host = rf_arena_text(&run->arena, host);
    char command[RF_COMMAND_BYTES] = "";
    for (const char *const *word = p->command; *word; word++)
        RF_APPEND(command, " ", *word);
    process->command = rf_arena_text(&run->arena, command);
    process->pid = p->child.relay.command_pid;
    process->rank = rank.rank;
    process->ranks = rank.ranks;
    process->loss = cause_of_silence(p);
    return RF_OK;
}

/* Takes the lowest rank out of the list, so that the run does not depend on who started first. */
static struct rf_recording *take_first(struct rf_recording **list)
{
    struct rf_recording **first = list;
    for (struct rf_recording **link = list; *link; link = &(*link)->next)
        if ((*link)->hello.rank < (*first)->hello.rank)
            first = link;
    struct rf_recording *taken = *first;
    *first = taken->next;
    return taken;
}

enum rf_status rf_profile_to_run(struct rf_profile *p, struct rf_run *run, struct rf_error *err)
{
    describe_run(p, run);
    rf_recordings_drop_helpers(&p->recordings);
    enum rf_status status = p->recordings ? RF_OK : add_silent_process(p, run, err);
    while (p->recordings) {
        struct rf_recording *recording = take_first(&p->recordings);
        if (status == RF_OK)
            status = rf_recording_to_run(recording, run, err);
        rf_recording_free(recording);
    }
    if (!p->keeps_arguments)
        rf_run_drop_arguments(run);
    return status;
}

void rf_profile_finish(struct rf_profile *p)
{
    rf_folder_remove(p->folder);
    if (p->presence > 0)
        close(p->presence);
    rf_child_has_ended(&p->child, INFINITY);
}
