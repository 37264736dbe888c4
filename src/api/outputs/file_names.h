/* What the files of a command that measures are called. A name may have fields, as in
 * runs/%h-%d.json. */
#pragma once

#include <sys/types.h>

#include "api/request.h"

struct rf_name_fields {
    char host[256];
    double pid;
    double rank;       /* a process outside any job is rank 0 */
    double device;     /* unknown where a name cannot have one */
    double first_rank; /* of those that rafter started by way of a launcher; else unknown */
};

/* Of this process. */
struct rf_name_fields rf_name_fields_own(double device);

/* Whether it has one of those that `letters` lists. */
bool rf_name_has_field(const char *name, const char *letters);

/* "rafter-COMMAND-DATE-TIME-PID.json", for the time when the request began. */
struct rf_phrase rf_default_run_name(const struct rf_request *request);

/* The file that `name` stands for, or with NULL the default. Every task of a job is given the same
 * name, so it gains "-rankN" unless its fields tell the tasks apart. */
enum rf_status rf_output_name(const struct rf_request *request, const char *name,
                              struct rf_name_fields fields, char out[PATH_MAX],
                              struct rf_error *err);

/* The same, to write to. A name with fields is meant for many hosts, and its folders are made. */
enum rf_status rf_output_path(const struct rf_request *request, const char *name,
                              struct rf_name_fields fields, char out[PATH_MAX],
                              struct rf_error *err);

/* JSON is the run file itself, and any other format a report with the run beside it. This leaves
 * the run's name in the request's `save` and the report's in its `output`, and finds out now
 * whether this task's files can be written. `device` is bench's first, and unknown for profile,
 * whose standard output is not its own. */
enum rf_status rf_outputs_choose(struct rf_request *request, double device, struct rf_error *err);

/* Makes the first of STEM1ENDING, STEM2ENDING and so on that did not exist, as an empty file, so
 * that nobody else can take its name. */
bool rf_name_reserve(const char *stem, const char *ending, mode_t mode, char out[PATH_MAX]);
