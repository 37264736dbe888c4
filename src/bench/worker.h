/* The process that does a card's GPU work. CUDA never recovers from a fault and a hung call never
 * returns, so the parent sets deadlines and replaces the worker when it must. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "bench/job.h"

enum rf_errand { RF_RUNS_JOBS, RF_IDENTIFIES, RF_COUNTS_CARDS };

struct rf_worker {
    int device;
    double timeout_s;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
    enum rf_errand errand;
    pid_t pid; /* 0 when there is no process */
    int socket;
    int hangs;
    bool starts_cupti_first;
    double asked_s;          /* when it was started, or sent its job */
    struct rf_card identity; /* as far as it was learnt, before the card was opened */
    struct rf_card card;
    int card_count;
};

/* Needs the first four fields. Does the errand, or opens the card for jobs. */
enum rf_status rf_worker_start(struct rf_worker *worker, struct rf_error *err);

/* The probe's own failure, a crash or a hang included, comes in the reply. This fails only when
 * no more jobs can be run. */
enum rf_status rf_worker_run(struct rf_worker *worker, const struct rf_job *job,
                             struct rf_reply *reply, struct rf_error *err);

/* The two halves of each of the above, so that several workers can be busy at once. */
enum rf_status rf_worker_spawn(struct rf_worker *worker, struct rf_error *err);
enum rf_status rf_worker_greet(struct rf_worker *worker, struct rf_error *err);
enum rf_status rf_worker_send(struct rf_worker *worker, const struct rf_job *job,
                              struct rf_error *err);
enum rf_status rf_worker_receive(struct rf_worker *worker, const struct rf_job *job,
                                 struct rf_reply *reply, struct rf_error *err);

/* Fails once the card has hung too often to be given more. */
enum rf_status rf_worker_check(const struct rf_worker *worker, struct rf_error *err);

void rf_worker_stop(struct rf_worker *worker);
