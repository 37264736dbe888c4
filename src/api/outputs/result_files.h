/* Where a command that measures puts its run and its report. */
#ifndef RF_API_OUTPUTS_RESULT_FILES_H
#define RF_API_OUTPUTS_RESULT_FILES_H

#include "api/options/shared.h"
#include "api/outputs/name_pattern.h"

/* Both names may have fields. */
struct rf_result_files {
    const struct rf_arguments *arguments;
    const char *run_name;               /* NULL for the default */
    const char *report_name;            /* NULL if the report is only shown */
    const struct rf_renderer *renderer; /* of the report */
    bool is_per_host;                   /* so a name with %h is enough for each host's first task */
};

/* Reads -o, --save and --format: JSON is the run file itself, and any other format a report with
 * the run beside it. Finds out now whether this task's files can be written. `device` is
 * bench's first, and unknown for profile, whose names have none and whose standard output is not
 * its own. */
enum rf_status rf_result_files_choose(const struct rf_arguments *arguments, double device,
                                      struct rf_result_files *out, struct rf_error *err);

/* The file for one of the two names. Every task of a job is given the same name, so it gains
 * "-rankN" unless its fields tell the tasks apart. */
enum rf_status rf_result_name(const struct rf_result_files *files, const char *name,
                              const struct rf_name_fields *fields, char out[PATH_MAX],
                              struct rf_error *err);

/* The same, to write to. A name with fields is meant for many hosts, and its folders are made. */
enum rf_status rf_result_path(const struct rf_result_files *files, const char *name,
                              const struct rf_name_fields *fields, char out[PATH_MAX],
                              struct rf_error *err);

/* Before the extension, as in "run-rank3.json". */
void rf_path_add_rank(double rank, char path[PATH_MAX]);

#endif
