/* A count cannot be called off, and one that is slow looks the same as one that hangs. */
#include "profile/profile.h"

#include <dirent.h>
#include <unistd.h>

#include "base/say.h"

/* The journal alone does not prove it: the disk may have filled up since, or the number may be
 * another process's by now. */
static bool is_seen_counting(const struct rf_recording *r)
{
    char lock[PATH_MAX];
    RF_FORMAT(lock, RF_LOCK_PATH, r->reader.folder, r->hello.host);
    DIR *listing = opendir(rf_phrase("/proc/%.0f/fd", r->hello.pid).text);
    bool holds_lock = false;
    for (const struct dirent *file; listing && !holds_lock && (file = readdir(listing));) {
        char target[PATH_MAX] = "";
        holds_lock = readlinkat(dirfd(listing), file->d_name, target, sizeof target - 1) > 0 &&
                     strcmp(target, lock) == 0;
    }
    if (listing)
        closedir(listing);
    return holds_lock;
}

static void tell(struct rf_recording *r, double waited_s, const char *consequence)
{
    struct rf_error hang;
    rf_error_set(&hang,
                 "counting %s gave no answer in %.4g s%s. If it waits for the host, another kernel "
                 "or another card, name it with --communication%s",
                 rf_recording_describe_count(r).text, waited_s, consequence,
                 r->counting.of.set == RF_SASS_SET ? "; otherwise try --no-sass" : "");
    rf_say("rafter: process %.0f on %s: %s", r->hello.pid, r->hello.host, hang.message);
    rf_recording_add_loss(r, "%s", hang.message);
    r->is_overdue = true;
}

/* Of the group's launches so far. Unknown before the first has ended, and for a graph. */
static double longest_launch_s(const struct rf_recorded_group *group)
{
    double longest_s = RF_UNKNOWN;
    for (const struct rf_sample *survey = group->surveys; survey; survey = survey->next_survey)
        longest_s = fmax(longest_s, survey->seconds);
    for (const struct rf_duration_bin *bin = group->bins; bin; bin = bin->next_of_group)
        longest_s = fmax(longest_s, rf_bin_mean_s(bin));
    return longest_s;
}

/* A kernel that has never been seen to end may be healthy and take an hour. */
static double limit_of(const struct rf_recording *r, double timeout_s)
{
    const double kernels_per_timeout = 100;
    const double least_s = 600; /* as long as PyTorch lets a collective take */
    const double most_slowdown = 1000;
    if (timeout_s != RF_DEFAULT_TIMEOUT_S)
        return timeout_s * fmax(1, r->counting.of.kernels / kernels_per_timeout);
    const double usual_s = longest_launch_s(&r->groups[r->counting.of.group]);
    return rf_is_known(usual_s) ? fmax(least_s, most_slowdown * usual_s) : INFINITY;
}

static void give_up(struct rf_recording *r, double waited_s)
{
    const bool was_killed = is_seen_counting(r) && kill((pid_t)r->hello.pid, SIGKILL) == 0;
    tell(r, waited_s, was_killed ? ", so rafter killed the process" : "");
    r->is_abandoned |= was_killed;
}

void rf_give_up_overdue_count(struct rf_recording *r)
{
    if (r->is_counting && r->is_overdue && !r->is_abandoned)
        give_up(r, r->counting_for_s);
}

void rf_watch_for_hang(struct rf_recording *r, double timeout_s, double elapsed_s)
{
    const double notice_s = 60;
    const double limit_s = r->is_counting ? limit_of(r, timeout_s) : 0;
    if (r->counting_for_s >= limit_s)
        return;
    r->counting_for_s += elapsed_s;
    if (r->counting_for_s >= limit_s) {
        give_up(r, limit_s);
    } else if (r->counting_for_s >= notice_s && !r->is_overdue) {
        tell(r, notice_s,
             isinf(limit_s)
                 ? ", and rafter waits on; Ctrl-C kills it and gives the report"
                 : rf_phrase(", and after %.4g s rafter kills the process", limit_s).text);
    }
}
