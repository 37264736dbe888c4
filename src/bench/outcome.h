/* From what the jobs gave to what the run records. */
#pragma once

#include "bench/job.h"
#include "catalog/spec.h"

struct rf_attempt {
    struct rf_job job;
    bool was_made;
    struct rf_reply reply;
};

bool rf_attempt_is_valid(const struct rf_attempt *attempt);
double rf_attempt_rate(const struct rf_attempt *attempt);

/* Its job, with what the attempt settled on in place of a new search. */
struct rf_job rf_attempt_repeat(const struct rf_attempt *attempt);

/* Fails the attempt if its rate is more than the card can do at its highest clock. */
void rf_attempt_check_limit(struct rf_attempt *attempt, const struct rf_spec *spec);

/* Copies and shared-memory reads have no counters in the plans, and no place on a roofline.
 * Sustained loads and twins repeat a launch that is counted already. */
bool rf_job_is_countable(const struct rf_job *job);

enum rf_status rf_attempt_record(const struct rf_attempt *attempt, struct rf_run *run,
                                 struct rf_error *err);
