/* Timing: CUPTI's activity records, joined to the launches that made them. */
#pragma once

#include "inject/kernel_index.h"
#include "inject/nvtx_ranges.h"

/* What a launch call knows that its record will not. Any of the pointers may be NULL. */
struct rf_expected {
    uint32_t correlation;
    bool is_awaited; /* in the tally, until its first record comes */
    bool is_counted; /* so a record of it, if one comes, has a wrong time */
    struct rf_launch_group *group;
    struct rf_cuda_graph *graph;
    struct rf_nvtx_range *range;
};

enum rf_status rf_trace_start(struct rf_error *err);
void rf_trace_pause(void);

/* With --no-pause, this only holds back flushes. */
void rf_trace_pause_for_count(uint32_t device);
enum rf_status rf_trace_resume_after_count(struct rf_error *err);

/* Takes back every buffer and stops, so that another client finds CUPTI as if it were the first. */
void rf_trace_hand_over(void);

/* From now on launches are neither timed nor seen. */
void rf_trace_go_blind(void);

/* Only what runs between these two is kept. */
void rf_trace_open_window(bool is_late);
void rf_trace_close_window(void);

/* These two need the index's lock. Once the launch has succeeded, the second takes what the first
 * returned. */
uint64_t rf_trace_expect(const struct rf_expected *launch);
void rf_trace_launched(CUcontext context, unsigned kernels, uint64_t kernel_records);

/* Fetches the records that are complete, and writes the journal. False if that is broken. */
bool rf_trace_flush(void);

/* The same, for a program that has just waited for the card, if it has not cost too much. */
void rf_trace_flush_if_cheap(void);

/* Flushes an idle context. False if the record of its last launch is late, or went elsewhere. */
bool rf_trace_catch_up(CUcontext context);

bool rf_trace_awaits_records(void);
void rf_trace_charge(double cpu_s);

/* Fetches every record, complete or not, and returns whether tracing is still ours to end. */
bool rf_trace_finish(void);
