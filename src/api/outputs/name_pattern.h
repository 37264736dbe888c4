/* File names with fields, as in runs/%h-%d.json. */
#ifndef RF_API_OUTPUTS_NAME_PATTERN_H
#define RF_API_OUTPUTS_NAME_PATTERN_H

#include <limits.h>

#include "base/base.h"

struct rf_name_fields {
    char host[256];
    double pid;
    double rank;   /* a process outside any job is rank 0 */
    double device; /* unknown where a name cannot have one */
};

/* Of this process, with no device. */
struct rf_name_fields rf_name_fields_own(void);

/* A name with no field, as "cap-80%.json", stays as it is. */
enum rf_status rf_name_expand(const char *pattern, const struct rf_name_fields *fields,
                              char out[PATH_MAX], struct rf_error *err);

bool rf_name_has_field(const char *pattern, char field);

/* Whether it has any field. */
bool rf_name_is_pattern(const char *name);

#endif
