/* Which loads are sustained, and what the run keeps of them. */
#pragma once

#include "bench/schedule.h"

/* Each path, and FP8 with fast accumulation: with random operands, and then with zeros. */
enum { RF_SUSTAINED_SLOTS = 2 * (RF_PATH_COUNT + 1) };

/* Makes the load of a slot from what was timed. False if there is to be none. */
bool rf_sustained_plan(const struct rf_schedule *schedule, size_t slot, struct rf_job *job);

/* The most that the default loads take. */
double rf_sustained_planned_s(const struct rf_schedule *schedule);

/* Comes last, since the samples get the room that is left in one card's run. */
enum rf_status rf_sustained_record(const struct rf_attempt loads[RF_SUSTAINED_SLOTS],
                                   struct rf_run *run, struct rf_error *err);
