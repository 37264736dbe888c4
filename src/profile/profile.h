/* Runs a command with rafter's library injected into each of its CUDA processes, and follows their
 * journals. Nothing of NVIDIA's is loaded here. */
#pragma once

#include "profile/child.h"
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

/* Makes the private folder within `parent`, or with NULL among the temporary files. Adds to the
 * settings what to count on each chip. `out` is empty if there is nothing to remove. */
enum rf_status rf_folder_make(const char *parent, struct rf_profile_settings *settings,
                              char out[PATH_MAX], struct rf_error *err);
void rf_folder_remove(const char *folder);

/* The library that CUDA is to load, which lies beside this program. */
enum rf_status rf_injected_library_find(char out[PATH_MAX], struct rf_error *err);

/* Leaves the limit to what is known of the launch. */
#define RF_DEFAULT_TIMEOUT_S INFINITY

/* Names a count that has taken a minute, and kills its process at `timeout_s`. `elapsed_s` has
 * passed since the last call. */
void rf_watch_for_hang(struct rf_recording *recording, double timeout_s, double elapsed_s);

/* For Ctrl-C. A held launch keeps a program such as Python from acting on the signal itself. */
void rf_give_up_overdue_count(struct rf_recording *recording);
