/* What the lines around a profiler's tables say about the profiled process. */
#pragma once

#include "base/base.h"

struct rf_process_lines {
    char pid[24];
    char command[1024];
    char host[256];
    char *previous_line; /* the last one that was not blank; the caller frees it */
};

enum rf_status rf_process_lines_read(struct rf_process_lines *process, const char *line,
                                     struct rf_error *err);
