/* The tables of what changed between two traces. */
#pragma once

#include "analysis/trace/trace_changes.h"
#include "report/profile/job.h"

/* The answer in a sentence, where it came from, and the notes on what was compared. `jobs` and
 * `names` are of the earlier trace and the later. */
void rf_add_step_change(const struct rf_trace_changes *changes, const struct rf_job jobs[2],
                        const char *const names[2]);

/* The operators, with their chart, and the kinds. */
void rf_add_work_changes(const struct rf_trace_changes *changes, const struct rf_job *after);

/* For people: with its sizes, or with no operator its kernel's name. */
struct rf_phrase rf_operator_change_label(const struct rf_operator_change *change);

/* Its cause if it has one, and else its status. */
const char *rf_operator_change_reason(const struct rf_operator_change *change);

/* "gemm kernels", "idle time" */
struct rf_phrase rf_part_change_label(const struct rf_part_change *change);
