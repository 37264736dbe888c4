/* One card's part in a bench run: its jobs, phase by phase, and what came of them. */
#pragma once

#include "bench/schedule.h"
#include "bench/worker.h"

struct rf_card_bench {
    const struct rf_bench_options *options;
    struct rf_worker worker;
    struct rf_spec spec;
    struct rf_schedule schedule;
    struct rf_attempt *twins; /* each job with zeros, where both kinds of operands are wanted */
    struct rf_attempt sustained[RF_SUSTAINED_SLOTS];
    struct rf_run *run; /* of this card alone */

    struct rf_job job;          /* of the step under way */
    struct rf_attempt *attempt; /* that its reply belongs to; NULL where there is no job */
    enum rf_status status;      /* once it is not RF_OK, the card takes no more jobs */
    struct rf_error err;
    double spent_s;                 /* of the time budget */
    bool is_rested;                 /* it has run nothing but bursts since it last cooled */
    int refusals;                   /* of counting, in a row */
    struct rf_error counting_ended; /* why; empty while it goes on */
    int peer_hangs;
};

struct rf_phase {
    const char *name;
    size_t steps_per_job, further_steps;
    /* Fills `job`, which is the card's. Returns its attempt, or NULL with nothing to run. */
    struct rf_attempt *(*plan)(struct rf_card_bench *card, size_t step, struct rf_job *job);
    void (*accept)(struct rf_card_bench *card, struct rf_attempt *attempt,
                   const struct rf_reply *reply);
};

/* In order; a row with no name ends it. */
extern const struct rf_phase rf_phases[];

/* Needs a started worker. */
enum rf_status rf_card_bench_prepare(struct rf_card_bench *card, struct rf_error *err);

/* Puts what the jobs gave in the card's run. */
enum rf_status rf_card_bench_record(struct rf_card_bench *card, struct rf_error *err);

void rf_card_bench_free(struct rf_card_bench *card);

/* trim_counters.c: a set has counters for many paths, and a probe uses one. Kept whole, their zeros
 * would be half of a run's file. This leaves only the time, the memory levels and the paths of the
 * known work. If the work was not counted on just those paths, all of it stays, as evidence. */
void rf_keep_own_counters(struct rf_result *result);

/* memory/peer_copy.c: false if --only leaves it out. */
bool rf_peer_copy_plan(const struct rf_bench_options *options, int from, int to,
                       struct rf_job *job);

/* memory/peer_pairs.c: the bandwidth between each two cards. `run` has them, in this order, and
 * their own workers have stopped. */
enum rf_status rf_peers_measure(struct rf_card_bench *cards, size_t count, struct rf_run *run,
                                struct rf_error *err);
