/* Runs one of NVIDIA's profilers, to export a report that only it can read. */
#pragma once

#include "base/base.h"

struct rf_vendor_tool {
    const char *product;    /* as "Nsight Compute" */
    const char *error_mark; /* starts the line that tells why it failed */
    const char *remedy;     /* where it cannot be run */
};

bool rf_vendor_tool_exists(const char *name);

/* command[0] is sought on PATH. The report is its standard input, so it may have come through a
 * pipe, and no name of the user's can pass for an option. All that it prints goes to `output`,
 * which is then rewound. */
enum rf_status rf_vendor_tool_run(const struct rf_vendor_tool *tool, char *const command[],
                                  FILE *report, FILE *output, struct rf_error *err);
