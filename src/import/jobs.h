/* Sorts runs into jobs: the files of one job's ranks become one run. */
#pragma once

#include "run/run.h"

struct rf_loaded_job {
    struct rf_run *run;
    const char *path; /* of its first file; these two are the caller's */
    const char *label;
    bool is_from_folder;
    size_t joined_count; /* later files, with other metrics of the same launches */
    double start_unix_s; /* of its cards' work */
    double end_unix_s;
};

/* Zeroed, it is empty. They are in order of their first files. */
struct rf_loaded_jobs {
    struct rf_arena arena;
    struct rf_loaded_job *items;
    size_t count;
};

/* Takes the run, even if it fails, and merges it into the job that it is a part of, or adds it. */
enum rf_status rf_jobs_add(struct rf_loaded_jobs *jobs, struct rf_loaded_job next,
                           struct rf_error *err);

/* Whether a file other than the very next may yet bring more of its ranks. */
bool rf_job_awaits_ranks(const struct rf_loaded_job *job);

/* Removes the first, whose run the caller then owns. */
struct rf_loaded_job rf_jobs_take_first(struct rf_loaded_jobs *jobs);

void rf_jobs_free(struct rf_loaded_jobs *jobs);
