/* The shapes, layouts and candidates of one GEMM compete, and the run keeps the fastest. A search
 * times them all, back to back. The best of them each run a burst after a rest, in the finals. The
 * winner is then timed afresh, so that its figure does not owe anything to a lucky draw. */
#pragma once

#include "bench/schedule.h"

/* Room for every record shape beside the best three. */
enum { RF_FINAL_SLOTS = 8 };

/* Any job but a searched shape is a contest of its own. */
bool rf_jobs_are_rivals(const struct rf_job *a, const struct rf_job *b);

/* A contest keeps its winner, and the first failure of each status and code. */
bool rf_attempt_is_kept(const struct rf_schedule *schedule, size_t index);

/* The valid attempt that is kept of the contest which the job at `index` opens; or NULL. Cards have
 * different winners, and by this index they still work on the same GEMM at the same time. */
struct rf_attempt *rf_contest_winner(const struct rf_schedule *schedule, size_t index);

/* Makes the burst of one of that contest's finalists. False if it has none in this slot. */
bool rf_contest_plan_final(const struct rf_schedule *schedule, size_t index, size_t slot,
                           struct rf_job *job);

/* Makes the job that gives a winner its figure. */
struct rf_job rf_contest_plan_figure(const struct rf_attempt *winner, bool is_quick);

/* Takes in a later round's result for the same shape, unless it has a better one of that round. */
void rf_contest_advance(struct rf_attempt *attempt, const struct rf_attempt *later);

/* The rest that a card needs after other work, before it can run a burst. */
double rf_cooling_s(bool is_quick);

/* About how long a full bench's finals and figures take, without the user's shapes. */
double rf_contests_planned_s(const struct rf_schedule *schedule);
