/* Format 1 has gained keys. What they hold is worked out here for the files that lack them, and the
 * keys that they replace are still written, for users' programs. */
#pragma once

#include "run/fields.h"

/* What the kernels' `range_seconds` and `range_launches` say. Zeroed, it is empty. */
struct rf_old_ranges {
    struct rf_run *run;         /* holds nothing but scopes and their times; the caller frees it */
    struct rf_counters seconds; /* of the last kernel, by innermost range, as "step > forward" */
    struct rf_counters launches;
};

/* rf_record_read, for a kernel that may have those keys. */
enum rf_status rf_old_ranges_read(struct rf_old_ranges *old, struct rf_record_reader *reader,
                                  int kernel);

/* Adds them to a kernel's object. `*next_time` starts as 0. */
enum rf_status rf_old_ranges_write(struct rf_json_writer *object, const struct rf_run *run,
                                   int kernel, size_t *next_time, struct rf_error *err);

/* For a run that was just read, and is consistent. Keys that its file had are left alone. */
enum rf_status rf_run_fill_new_keys(struct rf_run *run, const struct rf_old_ranges *old,
                                    struct rf_error *err);
