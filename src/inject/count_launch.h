/* Counting one of the program's own launches: quiet the card, pause tracing, count, resume. */
#pragma once

#include "inject/trace.h"

/* Decides from the settings and the rank whether this process counts. */
void rf_count_open(double rank);

/* Before a context is made on the card, and once it has been. False if nothing can be counted. */
bool rf_count_try(uint32_t device);
bool rf_count_start(uint32_t device);

/* Whether any later launch may be counted. */
bool rf_count_is_possible(void);
void rf_count_give_up(const char *reason);

/* Needs the index's lock. */
bool rf_count_is_wanted(const struct rf_expected *launch);

/* Before the launch. If true, the gate is closed, and rf_count_end must follow on this thread. */
bool rf_count_begin(const struct rf_expected *expected, const struct rf_launch_call *launch,
                    CUcontext context, uint32_t device);
void rf_count_end(bool was_launched);

/* Lets a count that is under way end, and allows no more. */
void rf_count_close(void);

/* From any thread, when CUPTI has failed: a count that was begun will never end. */
void rf_count_abandon(const char *reason);
