/* The tables of a trace that say when its cards did not compute, and why. */
#pragma once

#include "report/profile/job.h"

/* Finds the job's steps, gaps, collectives and ranks, from its lanes and its work. */
enum rf_status rf_find_waits(struct rf_job *job, struct rf_error *err);

void rf_add_steps(const struct rf_job *job);
void rf_add_gaps(const struct rf_job *job);
void rf_add_collectives(const struct rf_job *job);
