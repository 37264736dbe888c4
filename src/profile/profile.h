/* Runs a command with rafter's library injected into each of its CUDA processes, and follows their
 * journals. Nothing of NVIDIA's is loaded here. */
#pragma once

#include "profile/child.h"
#include "profile/folder.h"
#include "profile/journal_totals.h"

struct rf_profile {
    /* The caller sets these, and zeroes the rest. The settings need no version, window or chips. */
    const char *const *command;
    struct rf_profile_settings settings;
    double delay_s;
    double duration_s;         /* or infinity */
    double timeout_s;          /* after which a process is killed whose count gives no answer */
    const char *shared_folder; /* one that other hosts can reach, or NULL if none needs to */
    bool keeps_arguments;      /* of the commands, which may hold secrets */
    char library[PATH_MAX];

    struct rf_child child;
    pid_t command_pid; /* also once it has ended */
    char folder[PATH_MAX];
    int presence; /* from rf_journal_attend */
    double started_s;
    double busy_until_s; /* the window's end, or that of a count which overran it */
    double pause_due_s;
    bool is_over;
    struct rf_recording *recordings;
    struct rf_phrase left_running; /* the processes that outlived the command and our wait */
};

enum rf_status rf_profile_start(struct rf_profile *profile, struct rf_error *err);

/* Reads the journals, and returns false once the command has ended or the window has closed. Until
 * then it returns true whenever it would be wise to save what there is. */
bool rf_profile_follow(struct rf_profile *profile);

/* Fills an empty run, and uses up what was read, so the profile cannot be followed further. */
enum rf_status rf_profile_to_run(struct rf_profile *profile, struct rf_run *run,
                                 struct rf_error *err);

/* Needed after a failure too. Waits for the command, which leaves its status in `child`. */
void rf_profile_finish(struct rf_profile *profile);
